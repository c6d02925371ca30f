import type { AuditRow } from "../db/schema";
import { auditHash, type Db } from "../store";

export interface AuditFilter {
  action?: string | undefined;
  actor?: string | undefined;
  incident?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
}

/** Up to `limit` matching entries beyond the entry `cursor`: older ones, or with "asc" newer. */
export function auditPage(
  db: Db,
  filter: AuditFilter,
  cursor: number | undefined,
  limit: number,
  order: "asc" | "desc",
): Promise<AuditRow[]> {
  let query = db.selectFrom("audit").selectAll();
  if (filter.action) query = query.where("action", "=", filter.action);
  if (filter.actor)
    query = query.where((where) =>
      where(
        where.fn("replace", [where.fn("lower", ["actor"]), where.val(filter.actor?.toLowerCase()), where.val("")]),
        "!=",
        where.fn("lower", ["actor"]),
      ),
    );
  if (filter.incident)
    query = query.where("incident_id", ">=", filter.incident).where("incident_id", "<", `${filter.incident}g`);
  if (filter.from) query = query.where("at", ">=", filter.from);
  if (filter.to) query = query.where("at", "<", filter.to);
  if (cursor) query = query.where("seq", order === "asc" ? ">" : "<", cursor);
  return query.orderBy("seq", order).limit(limit).execute();
}

export async function* auditBatches(db: Db, filter: AuditFilter): AsyncIterable<AuditRow[]> {
  for (
    let rows = await auditPage(db, filter, undefined, 2000, "asc");
    rows.length;
    rows = await auditPage(db, filter, rows.at(-1)?.seq, 2000, "asc")
  )
    yield rows;
}

export async function verifyAudit(db: Db): Promise<{ entries: number; firstBad?: number }> {
  const { audit_seq } = await db.selectFrom("team").select("audit_seq").executeTakeFirstOrThrow();
  let last = { seq: 0, hash: "" };
  for await (const rows of auditBatches(db, {})) {
    for (const row of rows) {
      if (row.seq !== last.seq + 1 || row.hash !== auditHash(last.hash, row))
        return { entries: last.seq, firstBad: last.seq + 1 };
      last = row;
    }
  }
  return last.seq < audit_seq ? { entries: last.seq, firstBad: last.seq + 1 } : { entries: last.seq };
}
