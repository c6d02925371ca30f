import * as vscode from "vscode";
import type { LogEvent } from "../core/consent/events";
import { type AskRecord, type State, statusOf } from "../core/consent/state";
import { statusInWords } from "../core/consent/status-words";
import { incidentName } from "../core/protocol/terms";
import { localTime } from "../core/words";
import type { Desk } from "./desk";
import { plain } from "./notices";
import { setting } from "./settings";

async function offer(message: string, action: string, askId: string): Promise<void> {
  if (await vscode.window.showInformationMessage(plain(message), action))
    await vscode.commands.executeCommand("docket.openInbox", askId);
}

/** A reminder is due in the last quarter of an ask's time. */
const needsReminder = (ask: AskRecord, hubNow: number): boolean =>
  statusOf(ask, hubNow) === "waiting" && !ask.reminded && ask.lapsesAt - hubNow < (ask.lapsesAt - ask.askedAt) / 4;

function announce(state: State, hubNow: number, events: LogEvent[]): void {
  const asked = events
    .flatMap((event) => (event.type === "asked" ? (state.asks.get(event.question.id) ?? []) : []))
    .filter((ask) => statusOf(ask, hubNow) === "waiting");
  for (const ask of setting("notifications") ? asked : []) {
    void offer(
      `${ask.asker ?? "Your team"} asks for the transcript behind ${incidentName(ask.incidentId)}. It lapses on ${localTime(ask.lapsesAt)}.`,
      "Review",
      ask.id,
    );
  }
  // No setting silences this one.
  for (const event of events) {
    if (event.type !== "granted") continue;
    const incident = incidentName(state.asks.get(event.askId)?.incidentId ?? "");
    void offer(
      `Your auto-grant is sharing the session behind ${incident}, which your team marked critical.`,
      "Review or Revoke",
      event.askId,
    );
  }
  // Nor this one: Docket closed something that the developer did not.
  for (const event of events) {
    const ask = event.type === "revoked" && event.cause ? state.asks.get(event.askId) : undefined;
    if (ask)
      void offer(
        `${incidentName(ask.incidentId)}: ${statusInWords(ask, statusOf(ask, hubNow), hubNow)}`,
        "Open",
        ask.id,
      );
  }
}

/** Tells the developer of each thing once, whichever window hears of it. */
export function startAnnouncer(desk: Desk): vscode.Disposable {
  async function remind(): Promise<void> {
    const { snapshot } = desk;
    if (snapshot.kind !== "linked" || !setting("notifications")) return;
    const due = (state: State): AskRecord[] =>
      [...state.asks.values()].filter((ask) => needsReminder(ask, snapshot.hubNow));
    if (due(snapshot.state).length === 0) return;
    let reminded: AskRecord[] = [];
    await (await desk.machine.device()).record((state, entries) => {
      // An ask that has only just arrived gets its own notification, which gives the date.
      const justArrived = ({ id }: AskRecord): boolean =>
        entries.some(({ event, at }) => event.type === "asked" && event.question.id === id && Date.now() - at < 60_000);
      reminded = due(state).filter((ask) => !justArrived(ask));
      return due(state).map(({ id }) => ({ type: "reminded", askId: id }));
    });
    for (const ask of reminded)
      void offer(
        `The request for ${incidentName(ask.incidentId)} lapses on ${localTime(ask.lapsesAt)}.`,
        "Review",
        ask.id,
      );
  }

  return vscode.Disposable.from(
    desk.onEvents(
      (events) => desk.snapshot.kind === "linked" && announce(desk.snapshot.state, desk.snapshot.hubNow, events),
    ),
    desk.onChange(() => void remind().catch(() => undefined)),
  );
}
