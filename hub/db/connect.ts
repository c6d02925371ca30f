import { join } from "node:path";
import {
  type CompiledQuery,
  type Dialect,
  Kysely,
  PostgresDialect,
  type PostgresPoolClient,
  type SqliteDatabase,
  SqliteDialect,
  type SqliteStatement,
} from "kysely";
import { migrate } from "./migrations";
import type { Tables } from "./schema";

const PREPARED = /^\/\* prepared (\w+) \*\//;

/**
 * Has PostgreSQL plan a query once for each connection, not at each call. The query must list its columns: with `*`,
 * it would fail once another instance has migrated the table.
 */
export const prepared = <Row>(name: string, query: CompiledQuery<Row>): CompiledQuery<Row> => ({
  ...query,
  sql: `/* prepared ${name} */ ${query.sql}`,
});

async function sqlite(file: string): Promise<Dialect> {
  const { default: Database } = await import("libsql");
  const database = new Database(file);
  // `secure_delete` overwrites a deleted copy. `synchronous = full` makes an acknowledged grant survive a power cut.
  database.exec(
    "pragma busy_timeout = 10000; pragma journal_mode = wal; pragma synchronous = full; pragma secure_delete = on",
  );
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    if (statements.size > 500) statements.clear();
    const statement = statements.get(sql) ?? (database.prepare(sql) as unknown as SqliteStatement);
    statements.set(sql, statement);
    return statement;
  };
  return new SqliteDialect({ database: { prepare, close: () => void database.close() } satisfies SqliteDatabase });
}

async function postgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import("pg");
  const pool = new pg.Pool({
    connectionString,
    connectionTimeoutMillis: 10_000,
    idle_in_transaction_session_timeout: 30_000,
  });
  // An idle connection that breaks is replaced at the next query, which reports any lasting fault.
  pool.on("error", () => undefined);
  // One that breaks in use fails its query, and also emits an error that would end the process.
  pool.on("connect", (client) => client.on("error", () => undefined));
  const connect = async (): Promise<PostgresPoolClient> => {
    const client = await pool.connect();
    const query = (text: string, values: unknown[]): Promise<unknown> =>
      client.query({ text, values, name: PREPARED.exec(text)?.[1] });
    return { query: query as PostgresPoolClient["query"], release: client.release };
  };
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}

/** Opens PostgreSQL if there is a URL, else SQLite in the data folder, and brings the schema up to date. */
export async function connect(dataFolder: string, databaseUrl: string | undefined): Promise<Kysely<Tables>> {
  const db = new Kysely<Tables>({
    dialect: databaseUrl ? await postgres(databaseUrl) : await sqlite(join(dataFolder, "hub.sqlite")),
  });
  await migrate(db, Boolean(databaseUrl)).catch(async (error) => {
    await db.destroy();
    throw error;
  });
  return db;
}
