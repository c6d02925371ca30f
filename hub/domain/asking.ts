import { randomId } from "../../core/protocol/ids";
import { SEVERITIES } from "../../core/protocol/terms";
import type { Settings } from "../../core/protocol/wire";
import { DAY } from "../../core/words";
import type { AskRow, DeviceRow, IncidentRow, Member } from "../db/schema";
import { found, Refusal } from "../refusal";
import type { Change, Db } from "../store";
import { settled, stateAt } from "./closing";
import { actorOf } from "./members";
import { notify } from "./notifications";

export const askById = async (db: Db, id: string): Promise<AskRow> =>
  found(await db.selectFrom("asks").selectAll().where("id", "=", id).executeTakeFirst(), "request");

export const waitingAsk = (db: Db, incidentId: string): Promise<AskRow | undefined> =>
  db
    .selectFrom("asks")
    .selectAll()
    .where("incident_id", "=", incidentId)
    .where("state", "=", "waiting")
    .executeTakeFirst();

/** The machine that would be asked about an incident, or in words why none can be. Nobody chooses it. */
export async function addressee(
  db: Db,
  incident: IncidentRow,
  settings: Settings,
  now: number,
): Promise<DeviceRow | string> {
  if (incident.standing === 0) return "No machine has attributed this incident yet, so there is nobody to ask.";
  if (!incident.member_id) return "Nobody is attributed to this incident, so there is nobody to ask.";
  if (!incident.agent_session)
    return "No agent session was found behind this incident, so there is no transcript to ask for.";
  if (incident.severity < SEVERITIES.indexOf(settings.severityFloor))
    return `This incident is below the team's severity floor, which is ${settings.severityFloor}.`;
  const devices = await db
    .selectFrom("devices")
    .selectAll()
    .where("member_id", "=", incident.member_id)
    .where("removed_at", "is", null)
    .orderBy("linked_at", "desc")
    .execute();
  const device =
    devices.find(({ id }) => id === incident.device_id) ?? devices.find(({ delegation }) => delegation) ?? devices[0];
  if (!device) return "The developer has no linked machine.";
  if (!device.delegation) return "The developer has switched off requests for transcripts.";
  const waiting = await waitingAsk(db, incident.id);
  return waiting && stateAt(waiting, now) === "waiting" ? "A request for this incident is already waiting." : device;
}

/** With no asker, the hub raises it for the machine's own auto-grant to answer. */
export async function ask(
  change: Change,
  asker: Member | null,
  incident: IncidentRow,
  reason: string,
): Promise<AskRow> {
  const { db, now, settings } = change;
  const device = await addressee(db, incident, settings, now);
  if (typeof device === "string") throw new Refusal(409, device);
  const overdue = await waitingAsk(db, incident.id);
  if (overdue) await settled(change, overdue);
  const id = randomId();
  const lapses_at = now + Math.round(settings.lapseDays * DAY);
  const changed_seq = await change.audit(
    asker ? actorOf(asker) : "the hub",
    "ask.made",
    { reason },
    { incident: incident.id, ask: id },
  );
  const row: AskRow = {
    id,
    incident_id: incident.id,
    member_id: device.member_id,
    device_id: device.id,
    asker: asker?.name ?? null,
    reason,
    session_ref: incident.session_ref,
    state: "waiting",
    asked_at: now,
    lapses_at,
    received_at: null,
    granted_at: null,
    ends_at: null,
    due_at: lapses_at,
    digest: null,
    denial: null,
    changed_seq,
  };
  await db.insertInto("asks").values(row).execute();
  await db.updateTable("incidents").set({ ask_id: id }).where("id", "=", incident.id).execute();
  await notify(change, row);
  return row;
}

export async function askIfAutoGranted(change: Change, incident: IncidentRow): Promise<void> {
  if (
    SEVERITIES[incident.severity] !== "critical" ||
    incident.confidence !== "high" ||
    !incident.session_ref ||
    incident.ask_id
  )
    return;
  const device = await addressee(change.db, incident, change.settings, change.now);
  if (typeof device !== "string" && device.auto_grant)
    await ask(change, null, incident, "This incident is critical, and you chose to auto-grant those.");
}
