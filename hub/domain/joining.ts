import { randomId, sha256 } from "../../core/protocol/ids";
import { DAY } from "../../core/words";
import type { Member, Role, Tables } from "../db/schema";
import { found, Refusal } from "../refusal";
import type { Change, Db, Store } from "../store";
import { newToken } from "../vault";
import { activeMember, actorOf, atLeast } from "./members";

async function dropInvitation(
  { db, now }: Change,
  by: Member,
  column: "hash" | "email",
  value: string,
): Promise<Tables["tickets"] | undefined> {
  const dropped = await db
    .deleteFrom("tickets")
    .where("kind", "=", "invite")
    .where(column, "=", value)
    .returningAll()
    .executeTakeFirst();
  if (dropped && dropped.expires_at > now && !atLeast(by, dropped.role))
    throw new Refusal(403, "Only an owner can cancel or replace the invitation of an owner.");
  return dropped;
}

export async function cancelInvitation(change: Change, by: Member, hash: string): Promise<void> {
  const cancelled = await dropInvitation(change, by, "hash", hash);
  if (cancelled) await change.audit(actorOf(by), "member.invitation-cancelled", { email: cancelled.email });
}

export async function invite(change: Change, by: Member, email: string, role: Role): Promise<string> {
  if (!atLeast(by, role)) throw new Refusal(403, "Only an owner can invite an owner.");
  if (await activeMember(change.db, "email", email)) throw new Refusal(409, `${email} is already a member.`);
  const token = newToken();
  await dropInvitation(change, by, "email", email);
  await change.db
    .insertInto("tickets")
    .values({ hash: sha256(token), kind: "invite", member_id: by.id, role, email, expires_at: change.now + 7 * DAY })
    .execute();
  await change.audit(actorOf(by), "member.invited", { email, role });
  return token;
}

/** A one-time link for the first owner, or nothing once the team has one. */
export function firstOwnerToken(store: Store): Promise<string | undefined> {
  return store.write(async ({ db, now }) => {
    if (await db.selectFrom("members").select("id").executeTakeFirst()) return undefined;
    const token = newToken();
    await db
      .insertInto("tickets")
      .values({
        hash: sha256(token),
        kind: "invite",
        member_id: null,
        role: "owner",
        email: null,
        expires_at: now + DAY,
      })
      .execute();
    return token;
  });
}

/** A one-time link to set a new password. Only the hub's operator can make one: it signs in as that member. */
export async function resetToken(change: Change, email: string): Promise<string> {
  const member = found(await activeMember(change.db, "email", email.toLowerCase()), "member");
  const token = newToken();
  await change.db.deleteFrom("tickets").where("kind", "=", "reset").where("member_id", "=", member.id).execute();
  await change.db
    .insertInto("tickets")
    .values({
      hash: sha256(token),
      kind: "reset",
      member_id: member.id,
      role: member.role,
      email: member.email,
      expires_at: change.now + DAY,
    })
    .execute();
  await change.audit("operator", "member.reset-issued", { email: member.email });
  return token;
}

export async function joiningTicket(db: Db, now: number, token: string): Promise<Tables["tickets"]> {
  const ticket = await db
    .selectFrom("tickets")
    .selectAll()
    .where("hash", "=", sha256(token))
    .where("kind", "!=", "link")
    .where("expires_at", ">", now)
    .executeTakeFirst();
  if (!ticket) throw new Refusal(404, "This link has been used or has expired. Ask an owner for a new one.");
  return ticket;
}

export type Newcomer = Pick<Member, "name" | "email" | "password" | "oidc_subject">;

export async function join(change: Change, ticket: Tables["tickets"], newcomer: Newcomer): Promise<Member> {
  const { db } = change;
  await db
    .deleteFrom("tickets")
    .where((where) => where.or([where("hash", "=", ticket.hash), where("member_id", "is", null)]))
    .execute();
  if (ticket.kind === "reset") {
    const existing = found(await activeMember(db, "id", ticket.member_id ?? ""), "member");
    await db.updateTable("members").set({ password: newcomer.password }).where("id", "=", existing.id).execute();
    await db.deleteFrom("sessions").where("member_id", "=", existing.id).execute();
    await change.audit(actorOf(existing), "member.password-set");
    return existing;
  }
  const member: Member = {
    ...newcomer,
    id: randomId(),
    email: ticket.email ?? newcomer.email,
    role: ticket.role,
    removed_at: null,
  };
  await db.insertInto("members").values(member).execute();
  await db.deleteFrom("git_emails").where("email", "=", member.email).execute();
  await db.insertInto("git_emails").values({ email: member.email, member_id: member.id }).execute();
  await change.audit(actorOf(member), "member.joined", { role: member.role });
  return member;
}
