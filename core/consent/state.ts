import type { Candidate } from "../incidents/attribute";
import { type AskState, type ClosedState, isClosed } from "../protocol/terms";
import type { Head, Read } from "../protocol/wire";
import type { Entry, Grant, Incident, Link, LogEvent, Question, RevokeCause } from "./events";

export interface AskRecord extends Question {
  grant?: Grant & { at: number };
  /** The first closing heard of, from either side. It never changes. */
  closed?: ClosedState;
  denial?: string;
  cause?: RevokeCause;
  /** The session that it was about when it closed. */
  session?: Candidate | undefined;
  /** The furthest state that the hub has confirmed. */
  hubState: AskState;
  endsAt?: number;
  reads: Read[];
  reminded?: boolean;
}

export interface IncidentRecord extends Incident {
  firstSeq: number;
  revision: number;
}

export interface State {
  link: Link;
  head: Head;
  delegation: boolean;
  /** When the standing decision was made, if it stands. */
  autoGrant?: { seq: number; at: number } | undefined;
  incidents: Map<string, IncidentRecord>;
  asks: Map<string, AskRecord>;
  cuts: { seq: number; at: number }[];
  unlinked: boolean;
}

/**
 * Where an ask stands. What the developer decided and what the hub has confirmed are told apart:
 * `sending`, `denying` and `revoking` are decided, and not yet known to have arrived.
 */
export type Status = AskState | "sending" | "denying" | "revoking" | "overdue";

export function statusOf(ask: AskRecord, hubNow: number): Status {
  if (ask.closed) return isClosed(ask.hubState) ? ask.closed : ask.closed === "denied" ? "denying" : "revoking";
  if (ask.grant) return ask.hubState === "granted" ? "granted" : "sending";
  return hubNow >= ask.lapsesAt ? "overdue" : "waiting";
}

export const chosenSession = (incident: Incident | undefined): Candidate | undefined =>
  incident?.candidates[incident.chosen ?? -1];

function applyToAsk(state: State, event: Extract<LogEvent, { askId: string }>, at: number): void {
  const ask = state.asks.get(event.askId);
  if (!ask) return;
  if (event.type === "reminded") ask.reminded = true;
  else if (event.type === "read") ask.reads.push(event.read);
  else if (event.type === "confirmed") {
    if (!isClosed(ask.hubState)) ask.hubState = event.state;
    if (isClosed(event.state)) ask.closed ??= event.state;
    if (event.endsAt && ask.grant) ask.endsAt = Math.min(event.endsAt, ask.grant.endsAt);
  } else if (ask.closed) return;
  else if (event.type === "granted") Object.assign(ask, { grant: { ...event.grant, at }, endsAt: event.grant.endsAt });
  else if (event.type === "denied") Object.assign(ask, { closed: "denied", denial: event.reason });
  else Object.assign(ask, { closed: "revoked", cause: event.cause });
  if (ask.closed || ask.grant) ask.session ??= chosenSession(state.incidents.get(ask.incidentId));
}

function apply(state: State, { seq, at, event }: Pick<Entry, "seq" | "at" | "event">): void {
  if ("askId" in event) applyToAsk(state, event, at);
  else if (event.type === "linked") state.link = event.link;
  else if (event.type === "asked")
    state.asks.set(event.question.id, { ...event.question, hubState: "waiting", reads: [] });
  else if (event.type === "incident") {
    const { incident } = event;
    state.incidents.set(incident.id, {
      ...incident,
      firstSeq: state.incidents.get(incident.id)?.firstSeq ?? seq,
      revision: seq,
    });
  } else if (event.type === "cut") state.cuts.push({ seq: event.seq, at });
  else if (event.type === "unlinked") {
    state.unlinked = true;
    for (const ask of state.asks.values())
      applyToAsk(
        state,
        { type: "confirmed", askId: ask.id, state: ask.grant ? "revoked" : "withdrawn", endsAt: null },
        at,
      );
  } else if (event.type === "delegation") state.delegation = event.on;
  else state.autoGrant = event.on ? { seq, at } : undefined;
  // Switching the delegation back on must not quietly bring auto-grant back with it.
  if (!state.delegation) state.autoGrant = undefined;
}

/** `unrecorded` holds revokes that a full or failing disk kept out of the log. They count all the same. */
export function reduce(entries: readonly Entry[], unrecorded: readonly LogEvent[] = []): State {
  const { seq, hash, at } = entries.at(-1) as Entry;
  const state: State = {
    link: undefined as never,
    head: { seq, hash },
    delegation: false,
    incidents: new Map(),
    asks: new Map(),
    cuts: [],
    unlinked: false,
  };
  for (const entry of entries) apply(state, entry);
  for (const event of unrecorded) apply(state, { seq, at, event });
  return state;
}

/** Whether the developer has decided something that the hub has not confirmed. */
export const hasUndelivered = (state: State): boolean =>
  [...state.asks.values()].some((ask) => ["sending", "denying", "revoking"].includes(statusOf(ask, 0)));

export const hasUnconfirmedClosing = (state: State): boolean =>
  [...state.asks.values()].some((ask) => ask.closed && !isClosed(ask.hubState));
