import { open, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../errors";
import { entryStatement, hashOf, verifiedEntries } from "./chain";
import type { DeviceKey } from "./device-key";
import type { Entry, LogEvent } from "./events";

export const LOG_FILE = "log.jsonl";
const RESERVE = 256 << 10;

interface Contents {
  stamp: string;
  entries: readonly Entry[];
  /** Bytes up to the end of the last finished line, and what lies after them. */
  size: number;
  unfinished: Buffer;
}

/** The append-only record of consent, shared by every editor window. */
export class Log {
  private readonly file: string;
  private readonly reserve: string;
  private contents: Contents | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    folder: string,
    private readonly key: DeviceKey,
    private readonly now: () => number,
  ) {
    this.file = join(folder, LOG_FILE);
    this.reserve = join(folder, "reserve");
  }

  async create(events: LogEvent[]): Promise<void> {
    await writeFile(this.file, linesOf(this.chained([], events)), { flag: "wx", mode: 0o600, flush: true });
    await this.keepReserve();
  }

  async read(): Promise<readonly Entry[]> {
    return (await this.load()).entries;
  }

  /** Decides from the latest entries and appends, with no other window in between. Resolves once it is on disk. */
  transact(decide: (entries: readonly Entry[]) => LogEvent[] | Promise<LogEvent[]>): Promise<LogEvent[]> {
    const result = this.turn.then(() => this.locked(decide));
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** Holds back some disk, so that a revoke can still be written once the rest is full. */
  async keepReserve(): Promise<void> {
    if ((await stat(this.reserve).catch(() => undefined))?.size !== RESERVE)
      await writeFile(this.reserve, Buffer.alloc(RESERVE), { mode: 0o600 }).catch(() => undefined);
  }

  async spendReserve(): Promise<void> {
    await rm(this.reserve, { force: true });
  }

  private async locked(decide: (entries: readonly Entry[]) => LogEvent[] | Promise<LogEvent[]>): Promise<LogEvent[]> {
    // Loaded at the first write, so that the editor does not pay for it when it starts.
    const { lock } = await import("proper-lockfile");
    let lost: Error | undefined;
    const onCompromised = (error: Error): void => {
      lost = error;
    };
    const take = (retries: number): Promise<() => Promise<void>> =>
      lock(this.file, { stale: 5000, retries: { retries, minTimeout: 5, maxTimeout: 200 }, onCompromised });
    // Waiting helps only when another window holds the lock. A full disk must be reported at once.
    const release = await take(0).catch((error) => (codeOf(error) === "ELOCKED" ? take(60) : Promise.reject(error)));
    try {
      const contents = await this.load();
      const events = await decide(contents.entries);
      if (events.length === 0) return events;
      if (lost || (await this.stamp()) !== contents.stamp)
        throw new Error("Another window wrote to the consent log at the same moment. Try again.");
      await this.append(contents, this.chained(contents.entries, events));
      return events;
    } finally {
      await release().catch(() => undefined);
    }
  }

  private async append({ entries, size, unfinished }: Contents, added: Entry[]): Promise<void> {
    if (unfinished.length)
      await writeFile(`${this.file}.unfinished-${entries.length + 1}`, unfinished, { mode: 0o600 });
    const lines = linesOf(added);
    const handle = await open(this.file, "r+");
    try {
      if (unfinished.length) await handle.truncate(size);
      if ((await handle.write(lines, 0, lines.length, size)).bytesWritten < lines.length)
        throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
      await handle.sync();
    } catch (error) {
      await handle.truncate(size);
      throw error;
    } finally {
      await handle.close();
    }
    this.contents = {
      stamp: await this.stamp(),
      entries: [...entries, ...added],
      size: size + lines.length,
      unfinished: Buffer.alloc(0),
    };
  }

  private chained(entries: readonly Entry[], events: LogEvent[]): Entry[] {
    let last = entries.at(-1);
    return events.map((event) => {
      const body = { seq: (last?.seq ?? 0) + 1, prev: last?.hash ?? "", at: this.now(), event };
      const hash = hashOf(body);
      last = { ...body, hash, signature: this.key.sign(entryStatement(hash)) };
      return last;
    });
  }

  private async stamp(): Promise<string> {
    const { ino, size, ctimeNs } = await stat(this.file, { bigint: true });
    return `${ino} ${size} ${ctimeNs}`;
  }

  private async load(): Promise<Contents> {
    const stamp = await this.stamp();
    if (this.contents?.stamp === stamp) return this.contents;
    const bytes = await readFile(this.file);
    const size = bytes.lastIndexOf(10) + 1;
    this.contents = {
      stamp,
      entries: verifiedEntries(bytes.toString(), this.key.publicKey),
      size,
      unfinished: bytes.subarray(size),
    };
    return this.contents;
  }
}

const linesOf = (entries: Entry[]): Buffer =>
  Buffer.from(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
