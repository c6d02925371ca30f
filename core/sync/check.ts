import { assertUncut, type Device, holds, isUnwritable, type SyncMemo } from "../consent/device";
import type { Grant, LogEvent, RevokeCause } from "../consent/events";
import type { AskRecord, State } from "../consent/state";
import type { SyncReply } from "../protocol/wire";
import { type HubClient, HubError } from "./hub-client";
import { eventsForAsk, eventsForReply, requestFor } from "./reconcile";

/** Records the hub's word. If the disk takes no writes, its word that something closed still gets through. */
async function recordReply(device: Device, decide: (state: State) => LogEvent[]): Promise<LogEvent[]> {
  if (!device.hasUnrecorded && decide(await device.state()).length === 0) return [];
  try {
    return await device.record(decide);
  } catch (error) {
    if (isUnwritable(error))
      await device.recordClosing((state) => decide(state).filter((event) => event.type === "confirmed"));
    throw error;
  }
}

async function memoAfter(device: Device, memo: SyncMemo, reply: SyncReply): Promise<SyncMemo> {
  const entries = await device.log.read();
  const checkedAt = device.now();
  // A head that this log does not hold is kept as it is, so that the damage stays known offline.
  const acknowledged = holds(entries, reply.knownHead)
    ? { seq: reply.acknowledged, hash: entries[reply.acknowledged - 1]?.hash ?? "" }
    : reply.knownHead;
  return {
    checkedAt,
    clockOffset: reply.now - checkedAt,
    settings: reply.settings,
    cases: reply.cases ?? memo.cases,
    auditHead: reply.auditHead,
    acknowledged,
  };
}

/** One exchange of state. Nothing is written until a whole, valid reply is in hand. */
export async function exchange(device: Device, hub: HubClient): Promise<LogEvent[]> {
  const memo = await device.memo();
  const before = await device.state();
  const reply = await hub.sync(requestFor(before, memo, device.now() + memo.clockOffset)).catch(async (error) => {
    if (error instanceof HubError && error.code === "device-removed") {
      await device.recordClosing((state) => (state.unlinked ? [] : [{ type: "unlinked" }]));
      await device.sweepSpool();
    }
    throw error;
  });
  const next = await memoAfter(device, memo, reply);
  if (!holds(await device.log.read(), next.acknowledged)) await device.saveMemo(next);
  assertUncut(await device.log.read(), next.acknowledged);
  const events = await recordReply(device, (state) => {
    const seq = memo.auditHead?.seq ?? 0;
    const newlyCut = reply.auditCut && !state.cuts.some((cut) => cut.seq === seq);
    return [...(newlyCut ? [{ type: "cut", seq } as const] : []), ...eventsForReply(state, before, reply)];
  });
  // After the events: the memo's head tells the hub that all before it has been recorded.
  await device.saveMemo(next);
  return events;
}

const isUndelivered = (ask: AskRecord | undefined): boolean =>
  Boolean(ask?.grant) && !ask?.closed && ask?.hubState === "waiting";

async function upload(device: Device, hub: HubClient, askId: string, grant: Grant): Promise<LogEvent[]> {
  const undelivered = (state: State): boolean => isUndelivered(state.asks.get(askId));
  const close = (cause: RevokeCause): Promise<LogEvent[]> =>
    recordReply(device, (state) => (undelivered(state) ? [{ type: "revoked", askId, cause }] : []));
  if (device.now() + (await device.memo()).clockOffset >= grant.endsAt) return close("ended-unsent");
  const bytes = await device.spooled(askId, grant.digest);
  if (!bytes) return close("copy-lost");
  // Another window may have revoked it while the file was read.
  if (!undelivered(await device.state())) return [];
  try {
    const { digest, endsAt, signature, automatic } = grant;
    const theirs = await hub.grant(askId, { digest, endsAt, signature, automatic: `${automatic}` }, bytes);
    return await recordReply(device, (state) => (theirs.id === askId ? eventsForAsk(state, theirs) : []));
  } catch (error) {
    if (error instanceof HubError && error.code === "grant-refused") return close("hub-refused");
    throw error;
  }
}

/** Uploads the frozen bytes of each grant that the hub still waits for. Nothing else in Docket sends transcript text. */
export async function deliver(device: Device, hub: HubClient, announce: (events: LogEvent[]) => void): Promise<void> {
  const failures: unknown[] = [];
  for (const { id, grant } of [...(await device.state()).asks.values()].filter(isUndelivered)) {
    try {
      if (grant) announce(await upload(device, hub, id, grant));
    } catch (error) {
      // One that a proxy finds too large must not keep back the rest.
      failures.push(error);
    }
  }
  await device.sweepSpool();
  if (failures.length) throw failures[0];
}
