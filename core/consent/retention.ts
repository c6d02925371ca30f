import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { keptFolder, keptName } from "../sessions/kept";
import { DAY } from "../words";
import type { Device } from "./device";
import type { Incident } from "./events";
import { deviceFolders, inspect } from "./inspect";
import type { State } from "./state";

const KEPT_FOR = 90 * DAY;

const copiesOf = (incident: Incident | undefined): string[] => incident?.candidates.map(keptName) ?? [];
const askedFor = ({ asks, incidents }: State): string[] =>
  [...asks.values()].filter((ask) => !ask.closed).flatMap((ask) => copiesOf(incidents.get(ask.incidentId)));

async function stillWanted(device: Device, since: number): Promise<string[]> {
  const state = await device.state();
  const entries = await device.log.read();
  const recent = [...state.incidents.values()].filter(({ revision }) => (entries[revision - 1]?.at ?? 0) >= since);
  return [...askedFor(state), ...recent.flatMap(copiesOf)];
}

/** Editors on one machine share the copies, and each has a link of its own. */
async function askedElsewhere(folder: string, since: number): Promise<string[]> {
  const found = await inspect(folder).catch(() => undefined);
  return !found || found.state.unlinked || found.memo.checkedAt < since ? [] : askedFor(found.state);
}

/** Deletes the private copies of sessions whose incidents have long been quiet, those of an earlier link too. */
export async function pruneCopies(home: string, now: number, device: Device | undefined): Promise<void> {
  const since = now - KEPT_FOR;
  const wanted = new Set(device && (await stillWanted(device, since)));
  const old = new Set<string>();
  for (const name of await readdir(keptFolder(home)).catch(() => []))
    if (!wanted.has(name) && (await stat(join(keptFolder(home), name))).mtimeMs < since) old.add(name);
  if (old.size === 0) return;
  for (const folder of deviceFolders(home)) for (const name of await askedElsewhere(folder, since)) old.delete(name);
  for (const name of old) await rm(join(keptFolder(home), name), { force: true });
}
