import * as vscode from "vscode";
import { messageOf } from "../core/errors";
import { docketHome } from "../core/home";
import { remoteWork } from "../core/work/client";
import type { WorkEvent } from "../core/work/work";
import { startAnnouncer } from "./announcer";
import { reportIncident, whichSession } from "./commands/incidents";
import { linkToHub, openHub, unlink } from "./commands/link";
import { Desk } from "./desk";
import type { Opening } from "./inbox/panel";
import { showError } from "./notices";
import { policyLauncher } from "./policy/launcher";
import { startPoller } from "./poller";
import { registerRequestsView } from "./requests-view";
import { linkSample } from "./sample-link";
import { registerSessionsView } from "./sessions-view";
import { placesOf, syncEnabled } from "./settings";

export function activate(context: vscode.ExtensionContext): void {
  const home = docketHome();
  const workEvents = new vscode.EventEmitter<WorkEvent>();
  const onWork = workEvents.event;
  const { work, stop } = remoteWork(context.asAbsolutePath("dist/worker.js"), { home }, (event) =>
    workEvents.fire(event),
  );
  const desk = new Desk({
    home,
    editor: vscode.env.appName,
    secrets: context.secrets,
    // Looked up at each call: the editor replaces it to apply the user's proxy and certificates.
    fetch: (url, init) => fetch(url, init),
    now: Date.now,
    work,
    places: () => placesOf(context),
    syncEnabled,
  });
  const open = async (opening: Opening): Promise<void> =>
    (await import("./inbox/panel")).showInbox(context, desk, onWork, opening);

  const sessions = registerSessionsView(desk, onWork);
  const policy = policyLauncher(context);
  const policyCommands = [
    "connectPeryx",
    "disconnectPeryx",
    "importDecisions",
    "why",
    "showHistory",
    "showWhatIf",
  ] as const;

  // No command grants: another extension, or an agent that can run commands, must not consent for the developer.
  const commands: Record<string, (argument: never) => unknown> = {
    link: () => linkToHub(desk),
    unlink: () => unlink(desk),
    openHub: () => openHub(desk),
    checkNow: async () => {
      await desk.machine.device();
      await vscode.window.withProgress({ location: { viewId: "docket.requests" } }, () => desk.check(true));
    },
    openInbox: (askId: unknown) => open(typeof askId === "string" ? askId : undefined),
    ...Object.fromEntries(
      policyCommands.map((name) => [name, async (argument: never) => (await policy()).commands[name](argument)]),
    ),
    tryIt: async () => (await import("./try-it")).tryIt(context),
    previewSession: open,
    refreshSessions: sessions.refresh,
    reportIncident: () => reportIncident(desk, onWork),
    whichSession: () => whichSession(desk, onWork),
  };
  for (const [name, run] of Object.entries(commands)) {
    const guarded = (argument: never): Promise<unknown> =>
      (async () => run(argument))().catch((error) => showError(messageOf(error)));
    context.subscriptions.push(vscode.commands.registerCommand(`docket.${name}`, guarded));
  }
  context.subscriptions.push(
    desk,
    workEvents,
    { dispose: () => stop() },
    registerRequestsView(desk),
    sessions,
    startPoller(desk),
    startAnnouncer(desk),
  );
  void desk.refresh();
  if (process.env.DOCKET_SAMPLE && process.env.DOCKET_HOME)
    linkSample(desk).catch((error) => showError(messageOf(error)));
}
