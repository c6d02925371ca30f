import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import initSqlJs, { type Database, type SqlJsStatic, type SqlValue } from "sql.js";
import { replaceFileSync } from "./replace-file";

let engine: Promise<SqlJsStatic> | undefined;

/** The build puts the WebAssembly beside the bundle. From source, sql.js finds its own. */
export function sqlJs(): Promise<SqlJsStatic> {
  const bundled = typeof __dirname === "string" ? join(__dirname, "sql-wasm.wasm") : "";
  engine ??= initSqlJs(existsSync(bundled) ? { locateFile: () => bundled } : {});
  return engine;
}

/** Opens a snapshot of data that can be rebuilt. One that is damaged, or of another version, starts empty. */
export async function openSnapshot(file: string | undefined, version: number, schema: string): Promise<Database> {
  const { Database } = await sqlJs();
  if (file && existsSync(file)) {
    const database = new Database(readFileSync(file));
    try {
      if (database.exec("pragma user_version")[0]?.values[0]?.[0] === version) return database;
    } catch {
      // Not a database: rebuilt below.
    }
    database.close();
  }
  return new Database().run(`${schema}; pragma user_version = ${version}`);
}

export function saveSnapshot(file: string, database: Database): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFileSync(file, Buffer.from(database.export()));
}

export function rowsOf<Row>(database: Database, sql: string, values: readonly unknown[] = []): Row[] {
  const statement = database.prepare(sql, values as SqlValue[]);
  try {
    const rows: Row[] = [];
    while (statement.step()) rows.push(statement.getAsObject() as Row);
    return rows;
  } finally {
    statement.free();
  }
}
