import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type { Database } from "sql.js";
import { DocketError } from "../errors";
import { sqlJs } from "../sqljs";

const WAL_HEADER = 32;
const FRAME_HEADER = 24;

function readAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(descriptor, bytes, 0, length, position);
  return bytes;
}

/** Where the newest committed copy of each page lies in a write-ahead log, and how many pages the database then has. */
function committedPages(wal: number): { pages: Map<number, number>; count: number } {
  const header = readAt(wal, 0, WAL_HEADER);
  const committed = { pages: new Map<number, number>(), count: 0 };
  const pageSize = header.readUInt32BE(8);
  if (header.readUInt32BE(0) >>> 1 !== 0x377f0682 >>> 1 || pageSize > 65_536) return committed;
  const word = (header[3] as number) & 1 ? "readUInt32BE" : "readUInt32LE";
  let [first, second] = [header.readUInt32BE(24), header.readUInt32BE(28)];
  const pending = new Map<number, number>();
  for (
    let at = WAL_HEADER, end = fstatSync(wal).size;
    at + FRAME_HEADER + pageSize <= end;
    at += FRAME_HEADER + pageSize
  ) {
    const frame = readAt(wal, at, FRAME_HEADER + pageSize);
    for (let offset = 0; offset < frame.length; offset += offset ? 8 : FRAME_HEADER) {
      first = (first + frame[word](offset) + second) >>> 0;
      second = (second + frame[word](offset + 4) + first) >>> 0;
    }
    // Past the live frames lie those of an earlier use of the file, or one that is still being written.
    if (
      !frame.subarray(8, 16).equals(header.subarray(16, 24)) ||
      first !== frame.readUInt32BE(16) ||
      second !== frame.readUInt32BE(20)
    )
      break;
    pending.set(frame.readUInt32BE(0), at + FRAME_HEADER);
    if (frame.readUInt32BE(4) === 0) continue;
    for (const [page, position] of pending) committed.pages.set(page, position);
    pending.clear();
    committed.count = frame.readUInt32BE(4);
  }
  return committed;
}

/**
 * Stands where sql.js expects a database's bytes. Its file system keeps what `slice` returns and reads through
 * `subarray`, so pages come from disk as they are needed, each from the log if the log has it.
 */
function pagesOnDemand(main: number, wal: number | undefined): Uint8Array {
  const { pages, count } = wal === undefined ? { pages: new Map<number, number>(), count: 0 } : committedPages(wal);
  const written = readAt(main, 16, 2).readUInt16BE(0);
  const pageSize = written === 1 ? 65_536 : written || 4096;
  const file = {
    length: count ? count * pageSize : fstatSync(main).size,
    slice: (): unknown => file,
    subarray(from: number, to: number): Buffer {
      const logged = pages.get(Math.floor(from / pageSize) + 1);
      const bytes = logged
        ? readAt(wal as number, logged + (from % pageSize), to - from)
        : readAt(main, from, to - from);
      // These two bytes would send SQLite looking for the log itself.
      return from === 0 && to >= 20 ? bytes.fill(1, 18, 20) : bytes;
    },
  };
  return file as unknown as Uint8Array;
}

/** Queries another program's database, write-ahead log included, with no lock, no write and no copy. */
export async function withLiveDatabase<Result>(file: string, query: (database: Database) => Result): Promise<Result> {
  const { Database } = await sqlJs();
  for (let attempt = 0; attempt < 5; attempt++) {
    const main = openSync(file, "r");
    const wal = existsSync(`${file}-wal`) ? openSync(`${file}-wal`, "r") : undefined;
    // Appending to the log disturbs no reader. A checkpoint does, and shows in one of these.
    const stamp = (): string =>
      `${fstatSync(main).mtimeMs} ${wal === undefined ? "" : readAt(wal, 0, WAL_HEADER).toString("hex")}`;
    const before = stamp();
    let database: Database | undefined;
    try {
      database = new Database(pagesOnDemand(main, wal));
      const result = query(database);
      if (stamp() === before) return result;
    } catch (error) {
      if (stamp() === before) throw error;
    } finally {
      database?.close();
      for (const descriptor of [main, wal]) if (descriptor !== undefined) closeSync(descriptor);
    }
  }
  throw new DocketError(`${file} is busy: its agent keeps rewriting it. Try again in a moment.`);
}

export const isDatabase = (head: string): boolean => head.startsWith("SQLite format 3\0");
