import * as vscode from "vscode";
import { hasUndelivered } from "../core/consent/state";
import { localTime, plural } from "../core/words";
import { STATUS_ICONS } from "../webview/inbox/icons";
import type { AskView } from "../webview/messages";
import type { Desk } from "./desk";
import { askViews, linkView } from "./inbox/page";

function itemOf(ask: AskView): vscode.TreeItem {
  const item = new vscode.TreeItem(ask.incident.subject || ask.incident.name);
  const who = ask.asker ?? "Auto-grant";
  item.id = ask.id;
  item.description = ask.status === "waiting" ? `${who}, lapses ${localTime(ask.lapsesAt)}` : ask.label;
  item.tooltip = `${ask.incident.name}: ${ask.label}\n${who}: ${ask.reason}`;
  item.iconPath = new vscode.ThemeIcon(STATUS_ICONS[ask.status]);
  item.accessibilityInformation = {
    label: `${ask.incident.name}, ${ask.incident.subject}, asked by ${who}, ${ask.label}`,
  };
  item.command = { command: "docket.openInbox", title: "Open", arguments: [ask.id] };
  return item;
}

/** The status bar's text and tooltip. It shows no sign of health that the last check did not earn. */
function statusLine(desk: Desk, waiting: number): [string, string] {
  const link = linkView(desk.snapshot, desk.machine);
  if (link.kind !== "linked" || desk.snapshot.kind !== "linked")
    return ["$(error) Docket: needs attention", link.kind === "broken" ? link.message : ""];
  const tooltip = [...link.warnings, link.sync].join("\n");
  const count = waiting ? `, ${waiting} waiting` : "";
  if (hasUndelivered(desk.snapshot.state)) return [`$(cloud-upload) Docket: not delivered${count}`, tooltip];
  if (!desk.machine.options.syncEnabled()) return [`$(sync-ignored) Docket: sync off${count}`, tooltip];
  if (link.warnings.length)
    return [`$(warning) Docket: ${desk.machine.failure ? "not synced" : "needs attention"}${count}`, tooltip];
  return [waiting ? `$(mail) Docket: ${waiting} waiting` : "$(inbox) Docket", tooltip];
}

/** The list of asks in the activity bar, its badge, and the status bar item. */
export function registerRequestsView(desk: Desk): vscode.Disposable {
  const view = vscode.window.createTreeView("docket.requests", {
    treeDataProvider: {
      onDidChangeTreeData: desk.onChange,
      getChildren: (): AskView[] => askViews(desk.snapshot),
      getTreeItem: itemOf,
    },
  });
  const status = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  status.name = "Docket";
  status.command = "docket.openInbox";
  const listener = desk.onChange(() => {
    const waiting = askViews(desk.snapshot).filter((ask) => ask.status === "waiting").length;
    view.badge = { value: waiting, tooltip: `${plural(waiting, "request")} waiting` };
    void vscode.commands.executeCommand("setContext", "docket.link", desk.snapshot.kind);
    if (desk.snapshot.kind === "unlinked") return status.hide();
    [status.text, status.tooltip] = statusLine(desk, waiting);
    status.show();
  });
  return vscode.Disposable.from(view, status, listener);
}
