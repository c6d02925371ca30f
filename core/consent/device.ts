import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { DEFAULT_SETTINGS } from "../protocol/terms";
import type { AuditHead, Case, Head, Settings } from "../protocol/wire";
import { replaceFile } from "../replace-file";
import { obj, parsed } from "../sessions/json";
import { DamagedLog } from "./chain";
import type { DeviceKey } from "./device-key";
import type { Entry, LogEvent } from "./events";
import { Log } from "./log";
import { reduce, type State } from "./state";

/** What the last successful check learned. Losing it costs one fuller check. */
export interface SyncMemo {
  /** By this machine's clock. */
  checkedAt: number;
  /** The hub's clock minus this machine's. */
  clockOffset: number;
  settings: Settings;
  cases: Case[];
  auditHead: AuditHead | null;
  /** The log's head as the hub holds it. */
  acknowledged: Head;
}

export const MEMO_FILE = "sync.json";
const NEVER_CHECKED: SyncMemo = {
  checkedAt: 0,
  clockOffset: 0,
  settings: DEFAULT_SETTINGS,
  cases: [],
  auditHead: null,
  acknowledged: { seq: 0, hash: "" },
};

export const isDiskFull = (error: unknown): boolean => codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
export const isUnwritable = (error: unknown): boolean =>
  isDiskFull(error) || ["EROFS", "EIO", "EACCES", "EPERM"].includes(codeOf(error) ?? "");

export async function readMemo(folder: string): Promise<SyncMemo> {
  return { ...NEVER_CHECKED, ...obj(parsed(await readFile(join(folder, MEMO_FILE), "utf8").catch(() => ""))) };
}

export const holds = (entries: readonly Entry[], { seq, hash }: Head): boolean =>
  seq === 0 || entries[seq - 1]?.hash === hash;

/** A log whose tail was cut still has a whole chain. Only a head kept elsewhere shows it. */
export function assertUncut(entries: readonly Entry[], acknowledged: Head): void {
  if (!holds(entries, acknowledged))
    throw new DamagedLog(
      Math.min(entries.length + 1, acknowledged.seq),
      `is missing or replaced: the hub has seen the log reach entry ${acknowledged.seq}`,
    );
}

/** One linked device's folder: its log, the bytes that wait to be sent, and what it last heard. */
export class Device {
  readonly log: Log;
  /** Closings, and the hub's word on them, that a full disk kept out of the log. */
  private unrecorded: LogEvent[] = [];

  constructor(
    readonly folder: string,
    readonly key: DeviceKey,
    readonly now: () => number,
  ) {
    this.log = new Log(folder, key, now);
  }

  get hasUnrecorded(): boolean {
    return this.unrecorded.length > 0;
  }

  memo(): Promise<SyncMemo> {
    return readMemo(this.folder);
  }

  saveMemo(memo: SyncMemo): Promise<void> {
    return replaceFile(join(this.folder, MEMO_FILE), JSON.stringify(memo));
  }

  async state(): Promise<State> {
    // In this order: the memo can lag behind the log, but never run ahead of it.
    const { acknowledged } = await this.memo();
    const entries = await this.log.read();
    assertUncut(entries, acknowledged);
    return reduce(entries, this.unrecorded);
  }

  /** Appends what `decide` returns, judged against the state at that instant. */
  async record(
    decide: (state: State, entries: readonly Entry[]) => LogEvent[] | Promise<LogEvent[]>,
  ): Promise<LogEvent[]> {
    let backlog: LogEvent[] = [];
    const events = await this.log.transact(async (entries) => {
      assertUncut(entries, (await this.memo()).acknowledged);
      backlog = [...this.unrecorded];
      return [...backlog, ...(await decide(reduce(entries, backlog), entries))];
    });
    this.unrecorded = this.unrecorded.filter((event) => !backlog.includes(event));
    return events.slice(backlog.length);
  }

  /** For events that take access away. On a full disk they use the reserve, and failing that are held in memory. */
  async recordClosing(decide: (state: State) => LogEvent[]): Promise<void> {
    for (const lastTry of [false, true]) {
      try {
        await this.record(decide);
        return;
      } catch (error) {
        if (!isUnwritable(error)) throw error;
        if (lastTry) this.unrecorded.push(...decide(await this.state()));
        else if (isDiskFull(error)) await this.log.spendReserve();
      }
    }
  }

  async spool(askId: string, bytes: Uint8Array): Promise<void> {
    await mkdir(join(this.folder, "spool"), { recursive: true, mode: 0o700 });
    await replaceFile(join(this.folder, "spool", askId), bytes);
  }

  /** The frozen bytes of a grant, if they are still exactly what was signed. */
  async spooled(askId: string, digest: string): Promise<Buffer | undefined> {
    const bytes = await readFile(join(this.folder, "spool", askId)).catch((error) => {
      if (codeOf(error) !== "ENOENT") throw new DocketError(`The granted copy could not be read: ${codeOf(error)}.`);
    });
    return bytes && sha256(bytes) === digest ? bytes : undefined;
  }

  /** Deletes frozen bytes that have been delivered, or never will be. */
  async sweepSpool(): Promise<void> {
    const names = await readdir(join(this.folder, "spool")).catch(() => []);
    const { asks } = await this.state();
    for (const name of names) {
      const ask = asks.get(name.slice(0, 24));
      if (ask?.closed || ask?.hubState === "granted") await rm(join(this.folder, "spool", name), { force: true });
    }
  }
}
