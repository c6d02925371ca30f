import { SqliteAdapter, sql } from "kysely";
import { DAY } from "../core/words";
import type { Hub } from "./context";
import { closeOverdue } from "./domain/closing";

/** Polls write nothing, so the roster's "last sync" is stored here, to the minute, many devices at a time. */
export async function storeLastSyncs({ store, polling }: Hub): Promise<void> {
  const seen = [...polling.seen];
  polling.seen.clear();
  for (let from = 0; from < seen.length; from += 500) {
    const batch = seen.slice(from, from + 500);
    const last_sync_at = Math.min(...batch.map(([, at]) => at));
    await store.write(({ db }) =>
      db
        .updateTable("devices")
        .set({ last_sync_at })
        .where(
          "id",
          "in",
          batch.map(([id]) => id),
        )
        .execute(),
    );
  }
}

/** SQLite's write-ahead log keeps the pages of a deleted copy until it is emptied. It never waits for a backup to end. */
export async function emptyWriteAheadLog({ store }: Hub): Promise<void> {
  if (!(store.db.getExecutor().adapter instanceof SqliteAdapter)) return;
  await store.db.connection().execute(async (db) => {
    const [usual] = (await sql<{ timeout: number }>`pragma busy_timeout`.execute(db)).rows;
    await sql`pragma busy_timeout = 0`.execute(db);
    try {
      await sql`pragma wal_checkpoint(truncate)`.execute(db);
    } finally {
      await sql`pragma busy_timeout = ${sql.lit(usual?.timeout ?? 0)}`.execute(db);
    }
  });
}

/** Tidying only: nothing is readable for longer because this has not run. */
export async function keepHouse(hub: Hub): Promise<void> {
  const { store } = hub;
  await closeOverdue(store);
  await storeLastSyncs(hub);
  await store.write(async ({ db, now }) => {
    for (const table of ["sessions", "tickets"] as const)
      await db.deleteFrom(table).where("expires_at", "<", now).execute();
    await db
      .deleteFrom("alerts")
      .where("at", "<", now - 30 * DAY)
      .execute();
  });
  await emptyWriteAheadLog(hub);
}
