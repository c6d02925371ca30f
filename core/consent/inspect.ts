import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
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

/** Reads a device's log with no key, and so with no way to add to it. Every signature is checked. */
export async function inspect(folder: string): Promise<{ state: State; memo: SyncMemo; unfinished: boolean }> {
  const memo = await readMemo(folder);
  const text = readFileSync(join(folder, LOG_FILE), "utf8");
  const entries = verifiedEntries(text);
  assertUncut(entries, memo.acknowledged);
  return { state: reduce(entries), memo, unfinished: !text.endsWith("\n") };
}
