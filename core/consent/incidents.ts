import { DocketError } from "../errors";
import type { Finding } from "../incidents/locate";
import { incidentId, randomId } from "../protocol/ids";
import { SEVERITIES, type Severity } from "../protocol/terms";
import { sameSession } from "../sessions/model";
import type { Device } from "./device";
import type { Incident } from "./events";
import { chosenSession, type IncidentRecord } from "./state";

export interface Sighting {
  severity: Severity;
  /** A case from the hub was already counted there. */
  caseId?: string;
  /** Every window notices the same revert, so it counts only if the incident is new. */
  revert?: boolean;
}

const plain = ({ firstSeq: _first, revision: _revision, ...incident }: IncidentRecord): Incident => incident;

export async function recordIncident(
  device: Device,
  finding: Finding,
  { severity, caseId, revert }: Sighting,
): Promise<Incident> {
  const id = incidentId(finding.repo, finding.commit);
  let incident!: Incident;
  await device.record((state) => {
    const known = state.incidents.get(id);
    const found = finding.candidates[0];
    const before = chosenSession(known);
    // Once an ask or the developer has fixed on a session, or the agent has deleted it, a new search changes nothing.
    const fixed =
      known && (known.settled || (before && (!found || [...state.asks.values()].some((ask) => ask.incidentId === id))));
    const sessionRef =
      before && found && sameSession(before, found) ? (known?.sessionRef ?? null) : found ? randomId() : null;
    incident = {
      ...(fixed ? plain(known) : { ...finding, chosen: found ? 0 : null, sessionRef }),
      id,
      caseIds: [...(known?.caseIds ?? []), ...(caseId ? [caseId] : [])].slice(-100),
      severity: SEVERITIES[
        Math.max(SEVERITIES.indexOf(severity), SEVERITIES.indexOf(known?.severity ?? "low"))
      ] as Severity,
      timesSeen: (known?.timesSeen ?? 0) + (caseId || (revert && known) ? 0 : 1),
    };
    return [{ type: "incident", incident }];
  });
  return incident;
}

/** Picks one of the sessions that contributed, or with null disputes them all. */
export async function chooseSession(device: Device, id: string, chosen: number | null): Promise<void> {
  await device.record((state) => {
    const known = state.incidents.get(id);
    if (!known || (chosen !== null && !known.candidates[chosen]))
      throw new DocketError("This machine has no such session for that incident.");
    return [
      {
        type: "incident",
        incident: { ...plain(known), chosen, sessionRef: chosen === null ? null : randomId(), settled: true },
      },
    ];
  });
}
