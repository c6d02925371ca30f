import type { AuditRow } from "../db/schema";
import { auditHash, type Db } from "../store";

export interface AuditFilter {
  action?: string | undefined;
  actor?: string | undefined;
  incident?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
}

/** A case takes its commit's id once a machine resolves it, and its earlier entries keep the id that it had. */
async function idsOfIncident(db: Db, prefix: string): Promise<string[]> {
  const end = `${prefix}g`;
  const named = await db
    .selectFrom("incidents")
    .select("id")
    .where("id", ">=", prefix)
    .where("id", "<", end)
    .union(db.selectFrom("aliases").select("incident_id as id").where("id", ">=", prefix).where("id", "<", end))
    .execute();
  const ids = ["", ...named.map(({ id }) => id)];
  const earlier = await db.selectFrom("aliases").select("id").where("incident_id", "in", ids).execute();
  return [...ids, ...earlier.map(({ id }) => id)];
}

/** Up to `limit` matching entries beyond the entry `cursor`: older ones, or with "asc" newer. */
export async function auditPage(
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
        where.fn("replace", [
          where.fn("lower", ["actor"]),
          where.fn("lower", [where.val(filter.actor)]),
          where.val(""),
        ]),
        "!=",
        where.fn("lower", ["actor"]),
      ),
    );
  if (filter.incident) query = query.where("incident_id", "in", await idsOfIncident(db, filter.incident));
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
  const { audit_seq, audit_hash } = await db
    .selectFrom("team")
    .select(["audit_seq", "audit_hash"])
    .executeTakeFirstOrThrow();
  let last = { seq: 0, hash: "" };
  for await (const rows of auditBatches(db, {})) {
    for (const row of rows) {
      const notTheHead = row.seq === audit_seq && row.hash !== audit_hash;
      if (row.seq !== last.seq + 1 || row.hash !== auditHash(last.hash, row) || notTheHead)
        return { entries: last.seq, firstBad: last.seq + 1 };
      last = row;
    }
  }
  return last.seq < audit_seq ? { entries: last.seq, firstBad: last.seq + 1 } : { entries: last.seq };
}
