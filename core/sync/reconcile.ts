import type { SyncMemo } from "../consent/device";
import type { LogEvent } from "../consent/events";
import { type AskRecord, chosenSession, type IncidentRecord, type State } from "../consent/state";
import { isClosed } from "../protocol/terms";
import type { Ask, Report, SyncReply, SyncRequest } from "../protocol/wire";
import { DAY } from "../words";

function reportOf(incident: IncidentRecord): Report {
  const { id, revision, caseIds, repo, commit, severity, timesSeen, authorEmail, authored, sessionRef } = incident;
  const session = chosenSession(incident);
  const agentSession = Boolean(session) || (incident.agentInvolved && !incident.settled);
  return {
    id,
    revision,
    caseIds,
    repo,
    commit,
    severity,
    timesSeen,
    // Git sets no limit, and a report that the hub refuses would take the closings beside it down too.
    authorEmail: authorEmail.slice(0, 320),
    authored,
    agentSession,
    sessionRef,
    confidence: session?.confidence ?? (agentSession ? "low" : "none"),
  };
}

/** Everything that the hub should mirror. Closings are restated while they could matter, which mends a restored hub. */
export function requestFor(state: State, memo: SyncMemo, hubNow: number): SyncRequest {
  const asks = [...state.asks.values()];
  const matters = (ask: AskRecord): boolean =>
    !isClosed(ask.hubState) || Math.max(ask.lapsesAt, ask.grant?.endsAt ?? 0) + DAY > hubNow;
  return {
    logHead: state.head,
    since: memo.acknowledged.seq,
    auditHead: memo.auditHead,
    delegation: state.delegation,
    autoGrant: Boolean(state.autoGrant),
    reports: [...state.incidents.values()]
      .filter(({ revision }) => revision > memo.acknowledged.seq)
      .slice(-5000)
      .map(reportOf),
    received: asks.filter((ask) => !ask.closed).map(({ id }) => id),
    closed: asks
      .filter((ask) => ask.closed && matters(ask))
      .map(({ id, closed, denial }) => ({ id, state: closed === "denied" ? "denied" : "revoked", reason: denial })),
  };
}

/** An ask is taken up only if it fits this machine's own record. Otherwise it would appear against a guessed session. */
function admits(state: State, ask: Ask): boolean {
  const incident = state.incidents.get(ask.incidentId);
  if (!incident || (ask.sessionRef !== null && ask.sessionRef !== incident.sessionRef)) return false;
  // One that closed before this machine heard of it counts too: auto-grant must know of a denial made on the hub.
  return ask.state !== "granted" && ask.digest === null;
}

/** What the hub's word on one ask adds to the log. It can confirm or close. It can never grant. */
export function eventsForAsk(state: State, theirs: Ask, wasDelivered = false): LogEvent[] {
  const { state: hubState, digest, endsAt, reads, ...question } = theirs;
  const askId = question.id;
  const ours = state.asks.get(askId);
  const confirmed: LogEvent = { type: "confirmed", askId, state: hubState, endsAt };
  if (!ours)
    return admits(state, theirs) ? [{ type: "asked", question }, ...(isClosed(hubState) ? [confirmed] : [])] : [];
  const events: LogEvent[] = [];
  const known = new Set(ours.reads.map(({ id, at }) => `${id} ${at}`));
  for (const read of reads)
    if (ours.grant && !known.has(`${read.id} ${read.at}`)) events.push({ type: "read", askId, read });
  if (isClosed(ours.hubState)) return events;
  if (isClosed(hubState)) events.push(confirmed);
  else if (hubState === "granted" && ours.grant?.digest === digest)
    events.push(...(ours.hubState === "waiting" ? [confirmed] : []));
  else if (ours.closed) return events;
  else if (hubState === "granted") events.push({ type: "revoked", askId, cause: "hub-claimed-grant" });
  else if (wasDelivered) events.push({ type: "revoked", askId, cause: "hub-lost-copy" });
  return events;
}

/** `before` is the state that the request was made from: a slow reply says nothing of what happened after it. */
export function eventsForReply(state: State, before: State, reply: SyncReply): LogEvent[] {
  // A reply can arrive after another window has learnt that the device was removed, which closed all that it lists.
  const current = reply.asks.filter((ask) => !state.unlinked || state.asks.has(ask.id));
  const asks = new Map(current.map((ask) => [ask.id, ask]));
  const events = [...asks.values()].flatMap((ask) =>
    eventsForAsk(state, ask, before.asks.get(ask.id)?.hubState === "granted"),
  );
  for (const askId of new Set(reply.unknown)) {
    const ours = state.asks.get(askId);
    if (ours && before.asks.has(askId) && !isClosed(ours.hubState))
      events.push({ type: "confirmed", askId, state: "withdrawn", endsAt: null });
  }
  return events;
}
