import { randomBytes } from "node:crypto";
import { sha256 } from "../../core/protocol/ids";
import { Payload } from "../../core/protocol/payload";
import { grantStatement, isSignedBy } from "../../core/protocol/signatures";
import type { GrantQuery } from "../../core/protocol/wire";
import { DAY } from "../../core/words";
import type { AskRow, DeviceRow, Member } from "../db/schema";
import { Refusal } from "../refusal";
import type { Store } from "../store";
import { decrypt, encrypt } from "../vault";
import { askById } from "./asking";
import { settled, stateAt } from "./closing";
import { actorOf } from "./members";
import { notify } from "./notifications";
import { STATE_WORDS } from "./state-words";

const refused = (status: 400 | 403 | 409, message: string): Refusal => new Refusal(status, message, "grant-refused");

function isPayload(bytes: Buffer): boolean {
  try {
    return Payload.safeParse(JSON.parse(bytes.toString())).success;
  } catch {
    return false;
  }
}

/** The only place where an ask becomes granted, and it takes the addressed device's signature over these very bytes. */
export async function acceptGrant(
  store: Store,
  actor: string,
  device: DeviceRow,
  askId: string,
  terms: GrantQuery,
  bytes: Buffer,
): Promise<AskRow> {
  const { incident_id: incidentId, device_id } = await askById(store.db, askId);
  const automatic = terms.automatic === "true";
  if (device_id !== device.id) throw refused(403, "That request was not made to this device.");
  if (!isSignedBy(device.public_key, grantStatement({ ...terms, askId, incidentId, automatic }), terms.signature))
    throw refused(403, "The grant does not carry this device's signature for that request.");
  // No code: the bytes were harmed on the way, so the machine should send them again.
  if (sha256(bytes) !== terms.digest) throw new Refusal(400, "The transcript is not the one that was signed.");
  if (!isPayload(bytes)) throw refused(400, "The transcript is not in a form that this hub knows.");
  const key = randomBytes(32);
  const copy = { ask_id: askId, wrapped_key: store.vault.wrap(key, askId), body: encrypt(key, bytes, askId) };
  return store.write(async (change) => {
    const { db, now } = change;
    const ask = await settled(change, await askById(db, askId));
    if (ask.device_id !== device.id) throw refused(403, "That request was not made to this device.");
    if (ask.state === "granted" && ask.digest !== terms.digest)
      throw refused(409, "That request already has another grant.");
    if (ask.state !== "waiting") return ask;
    const ends_at = Math.min(terms.endsAt, now + Math.round(change.settings.grantDays * DAY));
    const changed_seq = await change.audit(
      actor,
      "ask.granted",
      { digest: terms.digest, endsAt: terms.endsAt, automatic, signature: terms.signature },
      { incident: incidentId, ask: askId },
    );
    const granted: AskRow = {
      ...ask,
      state: "granted",
      received_at: ask.received_at ?? now,
      granted_at: now,
      ends_at,
      due_at: ends_at,
      digest: terms.digest,
      changed_seq,
    };
    await db.updateTable("asks").set(granted).where("id", "=", askId).execute();
    await db.insertInto("copies").values(copy).execute();
    // The clock will close it without a write, and a restore must not leave it waiting again.
    change.needsWitness = true;
    await notify(change, granted);
    return settled(change, granted);
  });
}

export function assertReadable(ask: AskRow, now: number): void {
  const state = stateAt(ask, now);
  if (state !== "granted") throw new Refusal(410, `There is no transcript to read. ${STATE_WORDS[state]}.`);
}

/** The read is committed before a byte is decrypted. */
export async function readTranscript(store: Store, reader: Member, askId: string): Promise<Buffer> {
  const copy = await store.write(async (change) => {
    const { db, now } = change;
    const ask = await askById(db, askId);
    assertReadable(ask, now);
    const seq = await change.audit(actorOf(reader), "transcript.opened", {}, { incident: ask.incident_id, ask: askId });
    await db.insertInto("reads").values({ seq, ask_id: askId, reader: reader.name, at: now }).execute();
    await db.updateTable("asks").set({ changed_seq: seq }).where("id", "=", askId).execute();
    return db.selectFrom("copies").selectAll().where("ask_id", "=", askId).executeTakeFirstOrThrow();
  });
  return decrypt(store.vault.unwrap(copy.wrapped_key, askId), copy.body, askId);
}
