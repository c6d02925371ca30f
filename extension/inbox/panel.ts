import * as vscode from "vscode";
import { chosenSession } from "../../core/consent/state";
import { messageOf } from "../../core/errors";
import { sessionLabel } from "../../core/sessions/agents";
import type { SessionKey } from "../../core/sessions/model";
import type { WorkEvent } from "../../core/work/work";
import { type HostMessage, Request } from "../../webview/messages";
import type { Desk } from "../desk";
import { openWebview } from "../webview-panel";
import { askViews, linkView } from "./page";
import { answer } from "./requests";
import { Reviewer } from "./reviewer";

/** An ask's id, or a session to preview. */
export type Opening = string | SessionKey | undefined;

const panels = new Map<Desk, InboxPanel>();

class InboxPanel {
  private readonly panel: vscode.WebviewPanel;
  private readonly reviewer: Reviewer;
  private ready = false;

  constructor(
    context: vscode.ExtensionContext,
    private readonly desk: Desk,
    onWork: vscode.Event<WorkEvent>,
    /** Set for a practice inbox, which ends when its page closes. */
    private readonly endPractice: (() => void) | undefined,
    private opening: Opening,
  ) {
    this.panel = openWebview(context, "inbox", endPractice ? "Docket Inbox (Practice)" : "Docket Inbox");
    this.reviewer = new Reviewer(desk, (review) => this.post({ type: "review", review }));
    const listeners = vscode.Disposable.from(
      desk.onChange(() => this.update()),
      onWork((event) => this.reviewer.onWork(event)),
      this.panel.webview.onDidReceiveMessage(({ id, request }) => this.receive(id, request)),
    );
    this.panel.onDidDispose(() => {
      this.ready = false;
      listeners.dispose();
      panels.delete(desk);
      endPractice?.();
    });
  }

  show(opening: Opening): void {
    this.opening = opening;
    this.panel.reveal();
    this.update();
  }

  private post(message: HostMessage): void {
    if (this.ready) void this.panel.webview.postMessage(message);
  }

  private update(): void {
    if (!this.ready) return;
    const { snapshot, machine } = this.desk;
    const asks = askViews(snapshot);
    this.opening ??= asks.find(({ status }) => status === "revoking" || status === "waiting")?.id;
    const { opening } = this;
    const open = typeof opening === "string" ? { askId: opening } : opening && { session: sessionLabel(opening) };
    if (typeof opening === "object") this.reviewer.follow({ session: opening });
    else if (
      opening &&
      snapshot.kind === "linked" &&
      asks.some(({ id, status }) => id === opening && status === "waiting")
    ) {
      const { incidents, asks: records } = snapshot.state;
      this.reviewer.follow({
        askId: opening,
        session: chosenSession(incidents.get(records.get(opening)?.incidentId ?? "")),
      });
    } else this.reviewer.follow(undefined);
    this.post({
      type: "page",
      page: { link: linkView(snapshot, machine), asks, open, practice: Boolean(this.endPractice) },
    });
  }

  private async receive(id: number, message: unknown): Promise<void> {
    try {
      const request = Request.parse(message);
      let result: unknown;
      if (request.type === "ready") {
        this.ready = true;
        this.reviewer.follow(undefined);
        await this.desk.refresh();
      } else if (request.type === "open") this.show(request.askId);
      else result = await answer(this.desk, this.reviewer, request);
      this.post({ type: "reply", id, result });
    } catch (error) {
      this.post({ type: "reply", id, error: messageOf(error) });
      await this.desk.refresh();
    }
  }
}

export function showInbox(
  context: vscode.ExtensionContext,
  desk: Desk,
  onWork: vscode.Event<WorkEvent>,
  opening: Opening,
  endPractice?: () => void,
): void {
  const panel = panels.get(desk);
  if (panel) panel.show(opening);
  else panels.set(desk, new InboxPanel(context, desk, onWork, endPractice, opening));
}
