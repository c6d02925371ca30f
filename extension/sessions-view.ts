import { basename } from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../core/errors";
import { agentLabel } from "../core/sessions/agents";
import type { Problem } from "../core/sessions/discover";
import type { Summary } from "../core/sessions/summary";
import { localTime, plural } from "../core/words";
import type { WorkEvent } from "../core/work/work";
import type { Desk } from "./desk";

type Node = Summary | Problem | { folder: string; children: Node[] };

function itemOf(node: Node): vscode.TreeItem {
  if ("children" in node)
    return Object.assign(new vscode.TreeItem(basename(node.folder), vscode.TreeItemCollapsibleState.Collapsed), {
      description: String(node.children.length),
      tooltip: node.folder,
    });
  if ("message" in node)
    return Object.assign(new vscode.TreeItem(basename(node.file)), {
      description: node.message,
      tooltip: node.message,
      iconPath: new vscode.ThemeIcon("error"),
    });
  return Object.assign(new vscode.TreeItem(localTime(node.updatedAt)), {
    description: `${agentLabel(node.agent)}, ${plural(node.cycles, "cycle")}${node.damaged ? ", damaged" : ""}`,
    tooltip: node.file,
    iconPath: new vscode.ThemeIcon(node.damaged ? "warning" : "comment-discussion"),
    command: {
      command: "docket.previewSession",
      title: "Preview",
      arguments: [{ agent: node.agent, id: node.id, file: node.file }],
    },
  });
}

/** This machine's sessions by folder. Nothing is read until the view is opened. */
export function registerSessionsView(
  { machine }: Desk,
  onWork: vscode.Event<WorkEvent>,
): vscode.Disposable & { refresh(): void } {
  const changed = new vscode.EventEmitter<void>();
  async function roots(): Promise<Node[]> {
    const { sessions, problems } = await machine.options.work.sessions(machine.options.places());
    const byFolder = new Map<string, Node[]>();
    for (const session of sessions) {
      const folder = session.cwd ?? "No folder recorded";
      byFolder
        .set(folder, byFolder.get(folder) ?? [])
        .get(folder)
        ?.push(session);
    }
    if (problems.length) byFolder.set("Could not be read", problems);
    return [...byFolder].map(([folder, children]) => ({ folder, children }));
  }
  const getChildren = (node?: Node): Node[] | Promise<Node[]> =>
    node
      ? "children" in node
        ? node.children
        : []
      : roots().catch((error) => [{ file: "Sessions", message: messageOf(error) }]);
  const view = vscode.window.createTreeView("docket.sessions", {
    treeDataProvider: { onDidChangeTreeData: changed.event, getChildren, getTreeItem: itemOf },
  });
  const progress = onWork((event) => {
    if (event.type === "indexing")
      view.message =
        event.done < event.total ? `Indexing sessions: ${Math.floor((100 * event.done) / event.total)}%` : undefined;
  });
  const all = vscode.Disposable.from(
    view,
    changed,
    progress,
    view.onDidChangeVisibility(({ visible }) => visible && changed.fire()),
  );
  return Object.assign(all, { refresh: () => changed.fire() });
}
