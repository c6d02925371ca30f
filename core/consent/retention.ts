import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { keptFolder, keptName } from "../sessions/kept";
import { DAY } from "../words";
import type { Device } from "./device";

const KEPT_FOR = 90 * DAY;

async function stillWanted(device: Device, since: number): Promise<string[]> {
  const { incidents, asks } = await device.state();
  const entries = await device.log.read();
  const open = new Set([...asks.values()].filter((ask) => !ask.closed).map((ask) => ask.incidentId));
  return [...incidents.values()]
    .filter(({ id, revision }) => open.has(id) || (entries[revision - 1]?.at ?? 0) >= since)
    .flatMap(({ candidates }) => candidates.map(keptName));
}

/** Deletes the private copies of sessions whose incidents have long been quiet, those of an earlier link too. */
export async function pruneCopies(home: string, now: number, device: Device | undefined): Promise<void> {
  const since = now - KEPT_FOR;
  const wanted = new Set(device && (await stillWanted(device, since)));
  for (const name of await readdir(keptFolder(home)).catch(() => [])) {
    const file = join(keptFolder(home), name);
    if (!wanted.has(name) && (await stat(file)).mtimeMs < since) await rm(file, { force: true });
  }
}
