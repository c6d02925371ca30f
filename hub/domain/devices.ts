import { randomInt } from "node:crypto";
import { randomId, sha256 } from "../../core/protocol/ids";
import type { LinkReply, LinkRequest } from "../../core/protocol/wire";
import { MINUTE } from "../../core/words";
import type { DeviceRow, Member } from "../db/schema";
import { Refusal } from "../refusal";
import type { Change } from "../store";
import { newToken } from "../vault";
import { closeAsk } from "./closing";

/** No two of these look alike. */
const CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ";
const codeHash = (code: string): string => sha256(code.toUpperCase().replace(/[\s-]/g, ""));

export const deviceActor = (member: string, device: string): string => `${member}, on ${device}`;

export async function newLinkCode({ db, now }: Change, member: Member): Promise<string> {
  const group = (): string => Array.from({ length: 4 }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("");
  const code = `${group()}-${group()}-${group()}`;
  await db.deleteFrom("tickets").where("kind", "=", "link").where("member_id", "=", member.id).execute();
  await db
    .insertInto("tickets")
    .values({
      hash: codeHash(code),
      kind: "link",
      member_id: member.id,
      role: member.role,
      email: null,
      expires_at: now + 10 * MINUTE,
    })
    .execute();
  return code;
}

export async function linkDevice(change: Change, request: LinkRequest): Promise<LinkReply> {
  const { db, now } = change;
  const ticket = await db
    .deleteFrom("tickets")
    .where("hash", "=", codeHash(request.code))
    .where("kind", "=", "link")
    .where("expires_at", ">", now)
    .returning("member_id")
    .executeTakeFirst();
  if (!ticket)
    throw new Refusal(
      401,
      "That code is wrong, used or more than ten minutes old. Get a new one from your page on the hub.",
    );
  const member = await db
    .selectFrom("members")
    .selectAll()
    .where("id", "=", ticket.member_id)
    .executeTakeFirstOrThrow();
  const token = newToken();
  const id = randomId();
  await db
    .insertInto("devices")
    .values({
      id,
      member_id: member.id,
      name: request.deviceName,
      public_key: request.publicKey,
      token_hash: sha256(token),
      delegation: request.delegation ? 1 : 0,
      auto_grant: 0,
      log_seq: 0,
      log_hash: "",
      linked_at: now,
      last_sync_at: null,
      removed_at: null,
    })
    .execute();
  await change.audit(deviceActor(member.name, request.deviceName), "device.linked", {
    device: id,
    publicKey: request.publicKey,
    delegation: request.delegation,
  });
  return { deviceId: id, token, member: member.name, team: change.team.name, now };
}

export async function removeDevice(change: Change, actor: string, device: DeviceRow): Promise<void> {
  const { db } = change;
  if (device.removed_at) return;
  for (const ask of await db
    .selectFrom("asks")
    .selectAll()
    .where("device_id", "=", device.id)
    .where("due_at", "is not", null)
    .execute()) {
    await closeAsk(change, actor, ask, ask.state === "granted" ? "revoked" : "withdrawn");
  }
  await db
    .updateTable("devices")
    .set({ removed_at: change.now, delegation: 0, auto_grant: 0 })
    .where("id", "=", device.id)
    .execute();
  // Its attributions stay on show, and the member's next machine may replace them.
  await db
    .updateTable("incidents")
    .set({ standing: 2, session_ref: null })
    .where("device_id", "=", device.id)
    .where("standing", ">=", 3)
    .execute();
  change.casesChanged = true;
  await change.audit(actor, "device.removed", { device: device.id, name: device.name });
}
