import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionKey } from "../sessions/model";
import { verifiedEntries } from "./chain";
import { assertUncut, readMemo, type SyncMemo } from "./device";
import { LOG_FILE } from "./log";
import { reduce, type State } from "./state";

export function deviceFolders(home: string): string[] {
  const devices = join(home, "devices");
  return existsSync(devices)
    ? readdirSync(devices, { withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map(({ name }) => join(devices, name))
    : [];
}

/** Whether a session came up before this machine was last linked. The answer holds for a damaged log too. */
export function namedInEarlierLog(home: string, current: string, { id }: SessionKey): boolean {
  return deviceFolders(home)
    .filter((folder) => folder !== current)
    .map((folder) => join(folder, LOG_FILE))
    .some((log) => existsSync(log) && readFileSync(log).includes(JSON.stringify(id)));
}

/** Reads a device's log with no key, and so with no way to add to it. Every signature is checked. */
export async function inspect(folder: string): Promise<{ state: State; memo: SyncMemo; unfinished: boolean }> {
  const memo = await readMemo(folder);
  const text = readFileSync(join(folder, LOG_FILE), "utf8");
  const entries = verifiedEntries(text);
  assertUncut(entries, memo.acknowledged);
  return { state: reduce(entries), memo, unfinished: !text.endsWith("\n") };
}
