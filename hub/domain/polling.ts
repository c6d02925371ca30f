import { type CompiledQuery, sql } from "kysely";
import { sha256 } from "../../core/protocol/ids";
import { isClosed, SEVERITIES, type Severity } from "../../core/protocol/terms";
import type { Ask, Case, SyncReply, SyncRequest } from "../../core/protocol/wire";
import { MINUTE } from "../../core/words";
import { prepared } from "../db/connect";
import type { AskRow, DeviceRow, Tables } from "../db/schema";
import { Refusal } from "../refusal";
import { type Change, type Db, type Store, settingsOf } from "../store";
import { closeAsk, noticeCut, settled, stateAt } from "./closing";
import { deviceActor } from "./devices";
import { applyReport, openCases } from "./incidents";

/** A device that has shown its token, with all that an idle poll needs from the same query. */
export type Caller = DeviceRow &
  Pick<Tables["team"], "settings" | "audit_seq" | "audit_hash" | "audit_at" | "cases_seq"> & {
    member: string;
    last_change: number | null;
  };

export const actorOfCaller = (caller: Caller): string => deviceActor(caller.member, caller.name);

export async function wireAsks(db: Db, rows: AskRow[]): Promise<Ask[]> {
  const asks: Ask[] = [];
  for (const ask of rows) {
    const incident = await db
      .selectFrom("incidents")
      .select(["severity", "opened_at"])
      .where("id", "=", ask.incident_id)
      .executeTakeFirstOrThrow();
    const reads = ask.granted_at
      ? await db
          .selectFrom("reads")
          .select(["seq as id", "reader", "at"])
          .where("ask_id", "=", ask.id)
          .orderBy("seq")
          .execute()
      : [];
    const { id, asker, reason, state, digest } = ask;
    const times = {
      incidentOpenedAt: incident.opened_at,
      askedAt: ask.asked_at,
      lapsesAt: ask.lapses_at,
      endsAt: ask.ends_at,
    };
    asks.push({
      id,
      incidentId: ask.incident_id,
      sessionRef: ask.session_ref,
      asker,
      reason,
      severity: SEVERITIES[incident.severity] as Severity,
      state,
      digest,
      reads,
      ...times,
    });
  }
  return asks;
}

const asksOf = (db: Db, device: DeviceRow): Promise<AskRow[]> =>
  db.selectFrom("asks").selectAll().where("device_id", "=", device.id).execute();

function needsMirroring(ask: AskRow, request: SyncRequest, now: number): boolean {
  if (isClosed(ask.state)) return false;
  return (
    stateAt(ask, now) !== ask.state ||
    request.closed.some(({ id }) => id === ask.id) ||
    (!ask.received_at && request.received.includes(ask.id))
  );
}

async function mirror(change: Change, caller: Caller, request: SyncRequest): Promise<DeviceRow> {
  const { db } = change;
  const actor = actorOfCaller(caller);
  const device = await db.selectFrom("devices").selectAll().where("id", "=", caller.id).executeTakeFirstOrThrow();
  if (device.removed_at) throw removed();
  // A request that was overtaken on the way carries an older log, and must not undo a switch.
  if (request.logHead.seq > device.log_seq) {
    for (const [column, on, action] of [
      ["delegation", request.delegation, "delegation"],
      ["auto_grant", request.autoGrant, "auto-grant"],
    ] as const) {
      if (Boolean(device[column]) !== on) await change.audit(actor, `${action}.${on ? "on" : "off"}`);
      device[column] = on ? 1 : 0;
    }
    if (request.since <= device.log_seq)
      Object.assign(device, { log_seq: request.logHead.seq, log_hash: request.logHead.hash });
    await db
      .updateTable("devices")
      .set({ ...device, last_sync_at: change.now })
      .where("id", "=", device.id)
      .execute();
  }
  for (const ask of (await asksOf(db, device)).filter((each) => needsMirroring(each, request, change.now))) {
    const closing = request.closed.find(({ id }) => id === ask.id);
    if (closing)
      await closeAsk(change, actor, ask, ask.state === "granted" ? "revoked" : closing.state, closing.reason);
    else if ((await settled(change, ask)) === ask && !ask.received_at) {
      await change.audit(actor, "ask.received", {}, { incident: ask.incident_id, ask: ask.id });
      await db.updateTable("asks").set({ received_at: change.now }).where("id", "=", ask.id).execute();
    }
  }
  for (const report of request.reports) await applyReport(change, actor, device, report);
  return device;
}

const removed = (): Refusal =>
  new Refusal(401, "This device was removed from the team, which closed its requests and grants.", "device-removed");

/** Answers machines' polls. One with nothing to say costs one query, and writes nothing. */
export class Polling {
  /** When each device last polled. Housekeeping stores these in batches. */
  readonly seen = new Map<string, number>();
  private readonly callerQuery: CompiledQuery<Caller>;
  private cases: { seq: number; at: number; list: Case[] } | undefined;
  private readonly heldHeads = new Set<string>();

  constructor(private readonly store: Store) {
    // An open ask counts as always changed, since the clock may have closed it.
    const lastChange = sql<
      number | null
    >`(select max(case when due_at is null then changed_seq else 2147483647 end) from asks where device_id = devices.id)`;
    const query = store.db
      .selectFrom(["team", "devices"])
      .innerJoin("members", "members.id", "devices.member_id")
      .select([
        "devices.id",
        "devices.name",
        "devices.removed_at",
        "member_id",
        "public_key",
        "token_hash",
        "linked_at",
      ])
      .select(["delegation", "auto_grant", "log_seq", "log_hash", "last_sync_at"])
      .select([
        "settings",
        "audit_seq",
        "audit_hash",
        "audit_at",
        "cases_seq",
        "members.name as member",
        lastChange.as("last_change"),
      ])
      .where("token_hash", "=", "")
      .compile();
    this.callerQuery = prepared("caller", query);
  }

  async authenticate(token: string): Promise<Caller> {
    const [caller] = (await this.store.db.executeQuery<Caller>({ ...this.callerQuery, parameters: [sha256(token)] }))
      .rows;
    if (!caller)
      throw new Refusal(
        401,
        "This hub does not know this device. If it was restored from a backup, unlink and link again.",
        "device-unknown",
      );
    if (caller.removed_at) throw removed();
    return caller;
  }

  async poll(caller: Caller, request: SyncRequest): Promise<SyncReply> {
    const { store } = this;
    this.seen.set(caller.id, store.now());
    const auditCut = await this.isCut(caller, request);
    const since = auditCut ? -1 : (request.auditHead?.seq ?? -1);
    const named = new Set([...request.received, ...request.closed.map(({ id }) => id)]);
    let rows = named.size || (caller.last_change ?? -1) > since ? await asksOf(store.db, caller) : [];
    let device: DeviceRow = caller;
    let team: Pick<Caller, "settings" | "audit_seq" | "audit_hash" | "audit_at" | "cases_seq"> = caller;
    if (
      auditCut ||
      request.logHead.seq > caller.log_seq ||
      rows.some((ask) => needsMirroring(ask, request, store.now()))
    ) {
      [device, team] = await store.write(
        async (change) => [await mirror(change, caller, request), change.team] as const,
      );
      rows = await asksOf(store.db, caller);
    }
    const known = new Set(rows.map(({ id }) => id));
    return {
      now: store.now(),
      settings: settingsOf(team),
      asks: await wireAsks(
        store.db,
        rows.filter((ask) => !isClosed(ask.state) || ask.changed_seq > since || named.has(ask.id)),
      ),
      unknown: [...named].filter((id) => !known.has(id)),
      cases: team.cases_seq > since ? await this.openCases(team.cases_seq) : null,
      auditHead: store.headOf(team),
      auditCut,
      knownHead: { seq: caller.log_seq, hash: caller.log_hash },
      acknowledged: device.log_seq,
    };
  }

  private async isCut(caller: Caller, { auditHead }: SyncRequest): Promise<boolean> {
    if (!auditHead || auditHead.hash === caller.audit_hash) return false;
    // While the head stands still, so does everything before it.
    const pair = `${auditHead.hash} ${caller.audit_hash}`;
    if (this.heldHeads.has(pair)) return false;
    if (await noticeCut(this.store, auditHead)) return true;
    if (this.heldHeads.size > 10_000) this.heldHeads.clear();
    this.heldHeads.add(pair);
    return false;
  }

  private async openCases(seq: number): Promise<Case[]> {
    const now = this.store.now();
    if (this.cases?.seq !== seq || now - this.cases.at > MINUTE)
      this.cases = { seq, at: now, list: await openCases(this.store.db, now) };
    return this.cases.list;
  }
}
