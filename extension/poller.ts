import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { hasUndelivered } from "../core/consent/state";
import { MINUTE } from "../core/words";
import type { Desk } from "./desk";

const INTERVAL = 5 * MINUTE;
const FIRST_RETRY = 5000;

/** Checks when a check is due, by whichever window gets there first. */
export function startPoller(desk: Desk): vscode.Disposable {
  const { machine } = desk;
  let timer: NodeJS.Timeout | undefined;
  let watching: { folder: string; watcher: FSWatcher | undefined } | undefined;
  let lastTry = 0;
  let failures = 0;
  let disposed = false;

  async function poll(): Promise<void> {
    lastTry = Date.now();
    failures = await desk.check().then(
      () => 0,
      () => failures + 1,
    );
    await machine.prune().catch(() => undefined);
    schedule();
  }

  function schedule(): void {
    clearTimeout(timer);
    const { snapshot } = desk;
    if (disposed || snapshot.kind !== "linked" || snapshot.state.unlinked || !machine.options.syncEnabled()) return;
    const now = Date.now();
    // A clock that was set back must not put the next check off.
    const checkedAt = snapshot.memo.checkedAt > now ? 0 : snapshot.memo.checkedAt;
    const pause = hasUndelivered(snapshot.state) ? Math.min(FIRST_RETRY * 2 ** failures, MINUTE) : INTERVAL;
    const due = Math.max(checkedAt, Math.min(lastTry, now)) + pause;
    timer = setTimeout(poll, Math.max(0, due - now) + Math.random() * 1000);
  }

  /** A check looks only at its own window's repos, so a window that left the last one to another looks for itself. */
  async function catchUp(): Promise<void> {
    const { snapshot } = desk;
    // Records that could not be read once, as with a locked keyring, may hold a revoke that is still to be delivered.
    if (snapshot.kind === "broken") return desk.refresh();
    // With no checks, nothing else would delete old private copies.
    if (snapshot.kind !== "linked" || snapshot.state.unlinked || !machine.options.syncEnabled()) return machine.prune();
    if (Math.abs(Date.now() - lastTry) < INTERVAL) return;
    if (await machine.cases.notice(await machine.device(), false)) await poll();
  }
  const catchingUp = setInterval(() => void catchUp().catch(() => undefined), INTERVAL);

  /** Another window's decisions show here as soon as they are on disk. */
  function watchLog(): void {
    const { home } = machine.options;
    const folder = desk.snapshot.kind === "linked" ? join(home, "devices", desk.snapshot.state.link.deviceId) : "";
    if (!folder || watching?.folder === folder) return;
    watching?.watcher?.close();
    watching = { folder, watcher: undefined };
    try {
      watching.watcher = watch(
        folder,
        (_, name) => (name === "log.jsonl" || name === "sync.json") && void desk.refresh(),
      ).on("error", () => undefined);
    } catch {
      // Out of watches: the window still catches up when it is focused or polls.
    }
  }

  return vscode.Disposable.from(
    desk.onChange(() => {
      schedule();
      watchLog();
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && void desk.refresh()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("docket.sync") && void desk.refresh(),
    ),
    {
      dispose: () => {
        disposed = true;
        clearTimeout(timer);
        clearInterval(catchingUp);
        watching?.watcher?.close();
      },
    },
  );
}
