import { type AskRecord, hasUndelivered, statusOf } from "../../core/consent/state";
import { STATUS_LABELS, statusInWords } from "../../core/consent/status-words";
import type { Machine, Snapshot } from "../../core/machine";
import { incidentName } from "../../core/protocol/terms";
import { sessionLabel } from "../../core/sessions/agents";
import { sameSession } from "../../core/sessions/model";
import { DAY, localTime } from "../../core/words";
import type { AskView, Link } from "../../webview/messages";

type Linked = Extract<Snapshot, { kind: "linked" }>;

const URGENCY = ["revoking", "waiting", "sending", "denying", "granted"];

function viewOf(ask: AskRecord, { state, memo, hubNow }: Linked): AskView[] {
  const incident = state.incidents.get(ask.incidentId);
  if (!incident) return [];
  const status = statusOf(ask, hubNow);
  const { id, asker, reason, askedAt, lapsesAt, denial, reads, grant, session } = ask;
  const { repo, commit, subject, candidates } = incident;
  return [
    {
      ...{ id, status, asker, reason, askedAt, lapsesAt, denial, reads },
      label: STATUS_LABELS[status],
      explanation: statusInWords(ask, status, hubNow),
      incident: { name: incidentName(incident.id), severity: ask.severity, repo, commit, subject },
      sessions: candidates.map((each) => ({
        label: sessionLabel(each),
        confidence: each.confidence,
        evidence: each.evidence,
        cycleIds: each.cycleIds,
      })),
      chosen: session ? candidates.findIndex((each) => sameSession(each, session)) : incident.chosen,
      rawFidelityAllowed: memo.settings.rawFidelityRepos.includes(repo),
      sent: grant && {
        cycles: grant.sent,
        heldBack: grant.untickedIds.length,
        toolOutput: grant.toolOutput,
        bytes: grant.bytes,
        redactions: grant.redactions,
        at: grant.at,
        automatic: grant.automatic,
      },
    },
  ];
}

/** What needs the developer first, then newest first. */
export function askViews(snapshot: Snapshot): AskView[] {
  if (snapshot.kind !== "linked") return [];
  const rank = ({ status }: AskView): number => (URGENCY.includes(status) ? URGENCY.indexOf(status) : URGENCY.length);
  return [...snapshot.state.asks.values()]
    .flatMap((ask) => viewOf(ask, snapshot))
    .sort((a, b) => rank(a) - rank(b) || b.askedAt - a.askedAt);
}

export function linkView(snapshot: Snapshot, machine: Machine): Link {
  if (snapshot.kind === "unlinked") return snapshot;
  if (snapshot.kind === "broken")
    return { kind: "broken", message: snapshot.message, canOpenHub: Boolean(snapshot.hub) };
  const { state, memo } = snapshot;
  const failure = machine.failure && machine.failure.at >= memo.checkedAt ? machine.failure.message : undefined;
  const warnings: string[] = [];
  if (state.unlinked)
    warnings.push(
      'This machine was removed from the team, which closed its requests and grants. Run "Docket: Link to Hub" to link it again.',
    );
  else if (!machine.options.syncEnabled())
    warnings.push(
      `Sync is switched off, so nothing reaches the hub${hasUndelivered(state) ? ", your latest decisions included" : ""}.`,
    );
  else if (failure)
    warnings.push(`The last check failed. ${failure} Your decisions are saved, and Docket will try again.`);
  if (snapshot.unrecorded)
    warnings.push(
      "The disk is full or cannot be written to, so your last decision is not in the log yet. Keep this window open until the hub has confirmed it.",
    );
  const cut = state.cuts.findLast(({ at }) => at > Date.now() - 7 * DAY);
  if (cut)
    warnings.push(
      `On ${localTime(cut.at)}, the hub's audit trail was missing entry ${cut.seq}, which this machine had seen. It may have been restored from a backup.`,
    );
  const sync = memo.checkedAt ? `Last checked ${localTime(memo.checkedAt)}.` : "Not checked yet.";
  return {
    kind: "linked",
    team: state.link.team,
    delegation: state.delegation,
    autoGrant: Boolean(state.autoGrant),
    grantDays: memo.settings.grantDays,
    clockOffset: memo.clockOffset,
    sync,
    warnings,
  };
}
