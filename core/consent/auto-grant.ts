import { sameSession } from "../sessions/model";
import { DAY } from "../words";
import { type AskRecord, chosenSession, type State } from "./state";

const MOST_A_DAY = 3;

/**
 * Why the standing decision does not cover an ask, or nothing if it does. Only the severity and the incident's age are
 * the hub's word. The daily limit runs on this machine's clock, which a hub cannot wind forward.
 */
export function autoGrantRefusal(state: State, ask: AskRecord, now: number, clockOffset: number): string | undefined {
  const { autoGrant } = state;
  const incident = state.incidents.get(ask.incidentId);
  const session = chosenSession(incident);
  const others = [...state.asks.values()].filter((other) => other.id !== ask.id);
  if (!autoGrant) return "Auto-grant is off.";
  if (ask.severity !== "critical") return "Auto-grant covers only critical incidents.";
  if (!incident?.authored || session?.confidence !== "high")
    return "Auto-grant needs this machine's own high-confidence match to a commit of yours.";
  if (incident.firstSeq < autoGrant.seq || ask.incidentOpenedAt < autoGrant.at + clockOffset)
    return "The incident is older than your decision to auto-grant.";
  if (others.some((other) => other.incidentId === ask.incidentId)) return "This incident was asked about before.";
  const heldBack = (other: AskRecord): boolean =>
    other.closed === "denied" || other.closed === "revoked" || Boolean(other.grant?.untickedIds.length);
  if (others.some((other) => other.session && sameSession(other.session, session) && heldBack(other)))
    return "You once denied, trimmed or revoked this session.";
  if (others.filter(({ grant }) => grant?.automatic && grant.at > now - DAY).length >= MOST_A_DAY)
    return `Auto-grant stops at ${MOST_A_DAY} a day.`;
  return undefined;
}
