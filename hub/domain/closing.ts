import { type AskState, type ClosedState, isClosed } from "../../core/protocol/terms";
import type { AuditHead } from "../../core/protocol/wire";
import type { AskRow } from "../db/schema";
import { type Change, holdsHead, type Store } from "../store";
import { sameSecret } from "../vault";
import { notify } from "./notifications";

/** An ask's state at an instant. The clock closes it whether or not a clean-up has run. */
export function stateAt({ state, due_at }: Pick<AskRow, "state" | "due_at">, now: number): AskState {
  if (isClosed(state) || now < (due_at ?? 0)) return state;
  return state === "waiting" ? "lapsed" : "expired";
}

/** The only way out of an open state. It deletes the copy, and does nothing to an ask that is already closed. */
export async function closeAsk(
  change: Change,
  by: string,
  ask: AskRow,
  wanted: ClosedState,
  reason?: string,
): Promise<AskRow> {
  if (isClosed(ask.state)) return ask;
  const byClock = stateAt(ask, change.now);
  const [state, actor] = isClosed(byClock) ? [byClock, "the clock"] : [wanted, by];
  // PostgreSQL refuses a NUL, and that would fail every closing that the machine sends along with this one.
  const denial = state === "denied" ? (reason ?? "").replaceAll("\0", "") : null;
  const changed_seq = await change.audit(actor, `ask.${state}`, reason && state === wanted ? { reason } : {}, {
    incident: ask.incident_id,
    ask: ask.id,
  });
  const closed = { ...ask, state, denial, due_at: null, changed_seq };
  await change.db
    .updateTable("asks")
    .set({ state, denial, due_at: null, changed_seq })
    .where("id", "=", ask.id)
    .execute();
  await change.db.deleteFrom("copies").where("ask_id", "=", ask.id).execute();
  change.needsWitness = true;
  await notify(change, closed);
  return closed;
}

export async function settled(change: Change, ask: AskRow): Promise<AskRow> {
  return stateAt(ask, change.now) === ask.state ? ask : closeAsk(change, "the clock", ask, "lapsed");
}

export async function closeOverdue(store: Store): Promise<void> {
  const overdue = (change: Pick<Change, "db">): Promise<AskRow[]> =>
    change.db.selectFrom("asks").selectAll().where("due_at", "<=", store.now()).limit(500).execute();
  if ((await overdue(store)).length === 0) return;
  await store.write(async (change) => {
    for (const ask of await overdue(change)) await settled(change, ask);
  });
}

/**
 * A restored database cannot know what was closed since, so all that might have been is closed. That includes waiting
 * asks: one may have been granted and revoked, and its machine may still be trying to deliver it.
 */
export async function closeAfterRestore(change: Change, openedBy: number): Promise<void> {
  const live = await change.db
    .selectFrom("asks")
    .selectAll()
    .where("due_at", "is not", null)
    .where("asked_at", "<=", openedBy)
    .execute();
  for (const ask of live) {
    const state = ask.state === "granted" ? "revoked" : "withdrawn";
    await closeAsk(change, "the hub", ask, state, "The database was restored from a backup.");
  }
}

/** Records, once, that the audit trail has lost a head, and closes what the loss may have revived. */
export async function mendCut(change: Change, head: AuditHead): Promise<void> {
  const detail = { seq: head.seq, hash: head.hash };
  const noted = await change.db
    .selectFrom("audit")
    .select("seq")
    .where("action", "=", "audit.cut")
    .where("detail", "=", JSON.stringify(detail))
    .executeTakeFirst();
  if (noted) return;
  await change.audit("the hub", "audit.cut", detail);
  await closeAfterRestore(change, head.at);
}

/** Whether the audit trail has lost a head. If this hub once sealed that head, it mends the loss. */
export async function noticeCut(store: Store, head: AuditHead): Promise<boolean> {
  if (await holdsHead(store.db, head)) return false;
  if (sameSecret(head.seal, store.sealOf(head))) await store.write((change) => mendCut(change, head));
  return true;
}
