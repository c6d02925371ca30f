import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { sql } from "kysely";
import { DocketError } from "../core/errors";
import { SCHEMA_VERSION } from "./db/migrations";
import type { Member, Tables } from "./db/schema";
import { closeAfterRestore } from "./domain/closing";
import { activeMember, assignRole } from "./domain/members";
import type { Change, Db, Store } from "./store";

/** Each table with the columns that order it. Copies of transcripts, sign-ins and pending links are never backed up. */
const TABLES = {
  team: ["id"],
  members: ["id"],
  git_emails: ["email"],
  devices: ["id"],
  incidents: ["id"],
  aliases: ["id"],
  reports: ["incident_id", "device_id"],
  asks: ["id"],
  reads: ["seq"],
  audit: ["seq"],
  api_tokens: ["id"],
  integrations: ["id"],
} satisfies Partial<Record<keyof Tables, string[]>>;
const BATCH = 500;

type Row = Record<string, unknown>;

async function* lines(db: Db): AsyncIterable<string> {
  yield `${JSON.stringify({ docketBackup: SCHEMA_VERSION })}\n`;
  for (const [table, keys] of Object.entries(TABLES)) {
    const order = sql.join(keys.map((key) => sql.ref(key)));
    for (let last: Row | undefined, more = true; more; ) {
      const after = last ? sql`where (${order}) > (${sql.join(keys.map((key) => last?.[key]))})` : sql``;
      const { rows } =
        await sql<Row>`select * from ${sql.table(table)} ${after} order by ${order} limit ${sql.lit(BATCH)}`.execute(
          db,
        );
      for (const row of rows) if (row.sealed) row.sealed = Buffer.from(row.sealed as Uint8Array).toString("base64");
      if (rows.length) yield `${JSON.stringify({ table, rows })}\n`;
      [last, more] = [rows.at(-1), rows.length === BATCH];
    }
  }
  yield `${JSON.stringify({ end: true })}\n`;
}

/** One consistent snapshot, which either kind of database can restore. The hub may keep running. */
export async function backUp({ db }: Store, file: string, postgres: boolean): Promise<void> {
  const partial = `${file}.partial`;
  try {
    const transaction = postgres ? db.transaction().setIsolationLevel("repeatable read") : db.transaction();
    await transaction.execute((snapshot) =>
      pipeline(lines(snapshot), createWriteStream(partial, { mode: 0o600, flush: true })),
    );
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

function parseLine(line: string): { docketBackup?: number; table?: keyof typeof TABLES; rows?: Row[]; end?: boolean } {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    throw new DocketError("That file is not a whole Docket backup. Nothing was restored.");
  }
}

/** Any owner or admin of a backup may have been removed since, so only the one whom the operator names keeps the role. */
async function keepOneOwner(change: Change, email: string | undefined): Promise<Member[]> {
  const { db } = change;
  const current = db.selectFrom("members").selectAll().where("removed_at", "is", null).orderBy("email");
  const readers = await current.where("role", "!=", "member").execute();
  const owner = email && (await activeMember(db, "email", email.trim().toLowerCase()));
  if (!owner) {
    if (readers.length === 0) return [];
    const owners = readers.filter(({ role }) => role === "owner").map((each) => each.email);
    throw new DocketError(
      `${email ? `${email} is not a member in that backup. ` : ""}Name the team's owner with --owner. ` +
        `The backup's owners, who may have left since: ${owners.join(", ")}. Nothing was restored.`,
    );
  }
  const demoted = readers.filter(({ id }) => id !== owner.id);
  if (owner.role !== "owner") await assignRole(change, "operator", owner, "owner");
  for (const member of demoted) await assignRole(change, "operator", member, "member");
  return demoted;
}

/**
 * Fills an empty database, in one transaction. Every grant in the backup is closed, since it may have been since. It
 * gives those who lost their role, as they were.
 */
export function restore(store: Store, file: string, owner: string | undefined): Promise<Member[]> {
  return store.write(async (change) => {
    const { db, team } = change;
    if (await db.selectFrom("members").select("id").executeTakeFirst())
      throw new DocketError("This database already has a team. Restore into an empty one.");
    // A database with no team can still hold a first-owner link, and the entry that says its predecessor was lost.
    for (const table of ["tickets", "audit"] as const) await db.deleteFrom(table).execute();
    let [started, ended] = [false, false];
    for await (const line of createInterface({
      input: createReadStream(file, "utf8"),
      crlfDelay: Number.POSITIVE_INFINITY,
    })) {
      if (!line.trim()) continue;
      const { docketBackup, table, rows = [], end = false } = parseLine(line.trim());
      if (!started && docketBackup !== SCHEMA_VERSION)
        throw new DocketError(
          docketBackup
            ? `That backup is of schema version ${docketBackup}, which this Docket cannot restore.`
            : "That file is not a Docket backup.",
        );
      [started, ended] = [true, end];
      if (table === "team" && rows[0]?.key_check !== team.key_check)
        throw new DocketError("That backup was made under another master key. Give this hub that key.");
      for (const row of rows) if (row.sealed) row.sealed = Buffer.from(row.sealed as string, "base64");
      if (table === "team") Object.assign(team, rows[0]);
      else if (table && Object.hasOwn(TABLES, table))
        await db
          .insertInto(table)
          .values(rows as never)
          .execute();
    }
    if (!ended) throw new DocketError("That backup is cut short. Nothing was restored.");
    await change.audit("operator", "hub.restored");
    await closeAfterRestore(change, Number.MAX_SAFE_INTEGER);
    return keepOneOwner(change, owner);
  });
}
