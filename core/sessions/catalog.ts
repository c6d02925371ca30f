import type { Database } from "sql.js";
import { openSnapshot, rowsOf, saveSnapshot } from "../sqljs";
import { discover, type Found, type Problem } from "./discover";
import type { Places } from "./reader";
import { type FileSummary, type Summary, summariseAll } from "./summary";

const VERSION = 1;
const SCHEMA = `
  create table files (file text primary key, stamp text, problem text);
  create table sessions (file text, summary text, hashes blob);
  create index sessions_by_file on sessions (file)`;

export type Progress = (doneBytes: number, totalBytes: number) => void;
export type Summariser = (files: Found[], done: (summary: FileSummary) => void) => Promise<void>;

const inThisThread: Summariser = async (files, done) => {
  for (const summary of await summariseAll(files)) done(summary);
};

/** The index of this machine's sessions. It can always be rebuilt from the agents' files. */
export class Catalog {
  private folderProblems: Problem[] = [];

  private constructor(
    private readonly database: Database,
    private readonly file: string | undefined,
  ) {}

  static async open(file?: string): Promise<Catalog> {
    return new Catalog(await openSnapshot(file, VERSION, SCHEMA), file);
  }

  /** Reads the files that are new or changed, and forgets those that are gone. */
  async refresh(places: Places, progress?: Progress, summariser = inThisThread): Promise<void> {
    const { database } = this;
    const { found, problems } = discover(places);
    this.folderProblems = problems;
    const stamps = new Map<string, string>(this.json("select json_group_array(json_array(file, stamp)) from files"));
    const changed = found.filter(({ file, stamp }) => stamps.get(file) !== stamp);
    for (const { file, stamp } of found) if (stamps.get(file) === stamp) stamps.delete(file);
    if (changed.length + stamps.size === 0) return;
    const total = changed.reduce((sum, { size }) => sum + size, 0);
    let done = 0;
    const addFile = database.prepare("insert or replace into files values (?, ?, ?)");
    const addSession = database.prepare("insert into sessions values (?, ?, ?)");
    database.run("begin");
    try {
      for (const file of stamps.keys())
        for (const table of ["files", "sessions"]) database.run(`delete from ${table} where file = ?`, [file]);
      await summariser(changed, ({ found: { file, stamp, size }, sessions, problem }) => {
        addFile.run([file, stamp, problem ?? null]);
        for (const { hashes, ...summary } of sessions)
          addSession.run([file, JSON.stringify(summary), new Uint8Array(hashes.buffer)]);
        done += size;
        progress?.(done, total);
      });
    } finally {
      addFile.free();
      addSession.free();
      database.run("commit");
    }
    try {
      if (this.file) saveSnapshot(this.file, database);
    } catch {
      // The snapshot only saves time at the next start, so a full or read-only disk must not stop the work.
    }
  }

  /** Newest first. A session that is stored twice, as after a migration, is listed once. */
  sessions(): Summary[] {
    const all: Summary[] = this.json("select '[' || coalesce(group_concat(summary), '') || ']' from sessions");
    const fullest = new Map(
      all
        .sort((a, b) => a.cycles - b.cycles || a.startedAt - b.startedAt)
        .map((session) => [`${session.agent} ${session.id}`, session]),
    );
    return [...fullest.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  }

  problems(): Problem[] {
    return [
      ...this.folderProblems,
      ...rowsOf<Problem>(this.database, "select file, problem as message from files where problem is not null"),
    ];
  }

  /** The sessions that share a line or a file name with a commit, and how many of each. */
  sharing(
    lines: ReadonlySet<number>,
    files: ReadonlySet<number>,
  ): { session: Summary; lines: number; files: number }[] {
    const maybe = new Uint8Array(1 << 16);
    for (const hash of [...lines, ...files]) maybe[hash & 0xffff] = 1;
    const shared = [];
    for (const [row, blob] of (this.database.exec("select rowid, hashes from sessions where length(hashes) > 0")[0]
      ?.values ?? []) as [number, Uint8Array][]) {
      const counts = { lines: 0, files: 0 };
      const hashes = new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4);
      for (let at = 0; at < hashes.length; at++) {
        const hash = hashes[at] as number;
        if (!maybe[hash & 0xffff]) continue;
        if (lines.has(hash)) counts.lines++;
        if (files.has(hash)) counts.files++;
      }
      if (counts.lines + counts.files)
        shared.push({ session: this.json<Summary>(`select summary from sessions where rowid = ${row}`), ...counts });
    }
    return shared;
  }

  /** Many rows cross from WebAssembly far faster as one JSON text. */
  private json<Value>(sql: string): Value {
    return JSON.parse(this.database.exec(sql)[0]?.values[0]?.[0] as string);
  }
}
