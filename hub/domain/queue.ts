import { type AskState, SEVERITIES, type Severity } from "../../core/protocol/terms";
import type { AskRow, IncidentRow } from "../db/schema";
import type { Db } from "../store";

export const SORTS = { recent: "seen_at", severity: "severity", seen: "times_seen" } as const;
export const PAGE_SIZE = 50;

export interface QueueFilter {
  repo?: string | undefined;
  severity?: Severity | undefined;
  transcript?: AskState | "none" | undefined;
  sort: keyof typeof SORTS;
  page: number;
}

export type QueueRow = IncidentRow & { member: string | null } & {
  [Column in "state" | "due_at" | "received_at" | "ends_at"]: AskRow[Column] | null;
};

/** One page, and one row more if another page follows. */
export function queue(db: Db, { repo, severity, transcript, sort, page }: QueueFilter): Promise<QueueRow[]> {
  const order = [...new Set([SORTS[sort], "seen_at", "id"] as const)];
  let matching = db.selectFrom("incidents").select("id");
  if (repo) matching = matching.where("repo", "=", repo);
  if (severity)
    matching = matching.where((where) =>
      where(
        sort === "severity" ? where.ref("severity") : where("severity", "+", where.lit(0)),
        ">=",
        SEVERITIES.indexOf(severity),
      ),
    );
  if (transcript === "none")
    matching = matching.where((where) => where(where.fn.coalesce("ask_id", where.val("")), "=", ""));
  else if (transcript)
    matching = matching.where("ask_id", "in", db.selectFrom("asks").select("id").where("state", "=", transcript));
  // The page is picked from an index before anything is joined to it.
  let rows = db
    .selectFrom("incidents")
    .where(
      "incidents.id",
      "in",
      order
        .reduce((query, column) => query.orderBy(column, "desc"), matching)
        .limit(PAGE_SIZE + 1)
        .offset((page - 1) * PAGE_SIZE),
    )
    .leftJoin("members", "members.id", "incidents.member_id")
    .leftJoin("asks", "asks.id", "incidents.ask_id")
    .selectAll("incidents")
    .select(["members.name as member", "state", "due_at", "received_at", "ends_at"]);
  for (const column of order) rows = rows.orderBy(`incidents.${column}`, "desc");
  return rows.execute();
}
