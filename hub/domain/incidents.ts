import { incidentId, normaliseRemote } from "../../core/protocol/ids";
import { SEVERITIES, type Severity } from "../../core/protocol/terms";
import type { Case, Report } from "../../core/protocol/wire";
import { DAY } from "../../core/words";
import type { DeviceRow, IncidentRow } from "../db/schema";
import { Refusal } from "../refusal";
import type { Change, Db } from "../store";
import { askIfAutoGranted, waitingAsk } from "./asking";
import { closeAsk } from "./closing";

/** From this standing up, the attribution is the author's own machine's. Below it, a colleague's. */
export const OWN = 3;

export async function incidentById(db: Db, id: string): Promise<IncidentRow | undefined> {
  const alias = await db.selectFrom("aliases").select("incident_id").where("id", "=", id).executeTakeFirst();
  return db
    .selectFrom("incidents")
    .selectAll()
    .where("id", "=", alias?.incident_id ?? id)
    .executeTakeFirst();
}

const blank = (id: string, repo: string, now: number): IncidentRow => ({
  id,
  repo,
  commit_hash: null,
  file: null,
  line: null,
  severity: 0,
  times_seen: 0,
  opened_at: now,
  seen_at: now,
  member_id: null,
  device_id: null,
  standing: 0,
  agent_session: 0,
  confidence: "none",
  session_ref: null,
  ask_id: null,
});

async function save(change: Change, incident: IncidentRow): Promise<void> {
  await change.db
    .insertInto("incidents")
    .values(incident)
    .onConflict((conflict) => conflict.column("id").doUpdateSet(incident))
    .execute();
  await askIfAutoGranted(change, incident);
}

export function repoNamed(remote: string): string {
  const repo = normaliseRemote(remote);
  if (!repo) throw new Refusal(400, "Name the repo by its remote, such as github.com/acme/shop.");
  return repo;
}

export interface Opening {
  repo: string;
  severity: Severity;
  commit?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
}

/** Opens a case, or counts one more sighting of it. A line means whatever commit is behind it that day. */
export async function openCase(
  change: Change,
  actor: string,
  { commit, file, line, ...opening }: Opening,
): Promise<IncidentRow> {
  const { db, now } = change;
  const repo = repoNamed(opening.repo);
  if (file ? !line : !commit) throw new Refusal(400, "Name a commit, or a file and a line.");
  const id = incidentId(repo, file ? `${commit ?? Math.floor(now / DAY)} ${file}:${line}` : (commit as string));
  const incident = (await incidentById(db, id)) ?? {
    ...blank(id, repo, now),
    commit_hash: commit ?? null,
    file: file ?? null,
    line: file ? (line as number) : null,
  };
  Object.assign(incident, {
    severity: Math.max(incident.severity, SEVERITIES.indexOf(opening.severity)),
    times_seen: incident.times_seen + 1,
    seen_at: now,
  });
  await change.audit(
    actor,
    incident.times_seen === 1 ? "incident.opened" : "incident.seen",
    { repo, severity: opening.severity },
    { incident: incident.id },
  );
  change.casesChanged ||= incident.standing < OWN;
  await save(change, incident);
  return incident;
}

/** Folds a case into the incident of the commit that a machine resolved it to. */
async function absorb({ db }: Change, incident: IncidentRow, caseId: string): Promise<void> {
  const absorbed = await db
    .deleteFrom("incidents")
    .where("id", "=", caseId)
    .where("repo", "=", incident.repo)
    .where("standing", "=", 0)
    .returningAll()
    .executeTakeFirst();
  if (!absorbed) return;
  await db.insertInto("aliases").values({ id: caseId, incident_id: incident.id }).execute();
  incident.times_seen += absorbed.times_seen;
  incident.severity = Math.max(incident.severity, absorbed.severity);
  incident.opened_at = Math.min(incident.opened_at, absorbed.opened_at);
  incident.seen_at = Math.max(incident.seen_at, absorbed.seen_at);
}

/** A waiting ask follows a better attribution to the same developer, and is withdrawn if it now points at nobody. */
async function redirectAsk(change: Change, incident: IncidentRow, changed_seq: number): Promise<void> {
  const ask = await waitingAsk(change.db, incident.id);
  if (!ask) return;
  const moves = incident.standing >= OWN && ask.device_id !== incident.device_id;
  const target = moves
    ? await change.db.selectFrom("devices").select("delegation").where("id", "=", incident.device_id).executeTakeFirst()
    : undefined;
  if (
    ask.member_id !== incident.member_id ||
    !incident.agent_session ||
    (moves && (ask.received_at || !target?.delegation))
  ) {
    await closeAsk(change, "the hub", ask, "withdrawn", "The incident's attribution changed.");
  } else if (incident.standing >= OWN) {
    await change.db
      .updateTable("asks")
      .set({ device_id: incident.device_id as string, session_ref: incident.session_ref, changed_seq })
      .where("id", "=", ask.id)
      .execute();
  }
}

export async function applyReport(change: Change, actor: string, device: DeviceRow, report: Report): Promise<void> {
  const { db, now } = change;
  if (report.id !== incidentId(report.repo, report.commit)) return;
  const earlier = await db
    .selectFrom("reports")
    .selectAll()
    .where("incident_id", "=", report.id)
    .where("device_id", "=", device.id)
    .executeTakeFirst();
  if (earlier && earlier.revision >= report.revision) return;
  const row = { incident_id: report.id, device_id: device.id, revision: report.revision, times_seen: report.timesSeen };
  await db
    .insertInto("reports")
    .values(row)
    .onConflict((conflict) => conflict.columns(["incident_id", "device_id"]).doUpdateSet(row))
    .execute();

  const incident = (await incidentById(db, report.id)) ?? blank(report.id, report.repo, now);
  for (const caseId of report.caseIds) if (caseId !== report.id) await absorb(change, incident, caseId);
  const sightings = Math.max(0, report.timesSeen - (earlier?.times_seen ?? 0));
  Object.assign(incident, {
    commit_hash: report.commit,
    severity: Math.max(incident.severity, SEVERITIES.indexOf(report.severity)),
    times_seen: incident.times_seen + sightings,
    seen_at: sightings ? now : incident.seen_at,
  });

  const author = await db
    .selectFrom("git_emails")
    .select("member_id")
    .where("email", "=", report.authorEmail.toLowerCase())
    .executeTakeFirst();
  // A squash merge is often authored under an address that nobody has listed. Then having the session decides.
  const own = author ? author.member_id === device.member_id : report.authored || report.sessionRef !== null;
  const standing = own ? OWN + Number(report.sessionRef !== null) : 1 + Number(report.agentSession);
  if (standing > incident.standing || incident.device_id === device.id) {
    const attributed = own ? device.member_id : (author?.member_id ?? null);
    Object.assign(incident, {
      standing,
      device_id: device.id,
      member_id: attributed,
      agent_session: Number(report.agentSession),
      confidence: report.confidence,
      session_ref: own ? report.sessionRef : null,
    });
  }
  const seq = await change.audit(
    actor,
    "incident.reported",
    { repo: report.repo, severity: report.severity, confidence: report.confidence },
    { incident: incident.id },
  );
  change.casesChanged = true;
  await save(change, incident);
  await redirectAsk(change, incident, seq);
}

/** Recent incidents that the author's machine has not yet spoken for. */
export async function openCases(db: Db, now: number): Promise<Case[]> {
  const rows = await db
    .selectFrom("incidents")
    .selectAll()
    .where((where) => where("standing", "<", where.lit(OWN)))
    .where("seen_at", ">", now - 30 * DAY)
    .orderBy("seen_at", "desc")
    .limit(500)
    .execute();
  return rows.map(({ id, repo, severity, commit_hash, file, line, standing }) => ({
    id,
    repo,
    severity: SEVERITIES[severity] as Severity,
    commit: commit_hash,
    // Once it is resolved to a commit, the line is of some other revision.
    file: standing ? null : file,
    line: standing ? null : line,
  }));
}
