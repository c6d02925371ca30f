import { scrypt } from "node:crypto";
import { randomId, sha256 } from "../../core/protocol/ids";
import { DAY } from "../../core/words";
import type { Member, Role, Tables } from "../db/schema";
import { found, Refusal } from "../refusal";
import type { Change, Db, Store } from "../store";
import { newToken, sameSecret } from "../vault";
import { removeDevice } from "./devices";

export const SESSION_LIFE: number = 7 * DAY;
const RANK: Record<Role, number> = { member: 0, admin: 1, owner: 2 };

export const atLeast = (member: Pick<Member, "role">, role: Role): boolean => RANK[member.role] >= RANK[role];
export const actorOf = ({ name, email }: Pick<Member, "name" | "email">): string => `${name} <${email}>`;

function derive(password: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, { N: 2 ** 15, p: 3, maxmem: 64 << 20 }, (error, key) =>
      error ? reject(error) : resolve(`scrypt1:${salt}:${key.toString("hex")}`),
    ),
  );
}

export const hashPassword = (password: string): Promise<string> => derive(password, randomId(16));

export function activeMember(db: Db, by: "id" | "email" | "oidc_subject", value: string): Promise<Member | undefined> {
  return db.selectFrom("members").selectAll().where(by, "=", value).where("removed_at", "is", null).executeTakeFirst();
}

/** Takes as long for an unknown address as for a wrong password. */
export async function checkPassword(db: Db, email: string, password: string): Promise<Member | undefined> {
  const member = await activeMember(db, "email", email);
  const stored = member?.password ?? "";
  return sameSecret(await derive(password, stored.split(":")[1] ?? ""), stored) ? member : undefined;
}

export async function openSession(change: Change, member: Member): Promise<string> {
  const token = newToken();
  await change.db
    .insertInto("sessions")
    .values({ hash: sha256(token), member_id: member.id, expires_at: change.now + SESSION_LIFE })
    .execute();
  await change.audit(actorOf(member), "member.signed-in");
  return token;
}

export function memberOfSession({ db, now }: Store, token: string): Promise<Member | undefined> {
  return db
    .selectFrom("sessions")
    .innerJoin("members", "members.id", "member_id")
    .selectAll("members")
    .where("hash", "=", sha256(token))
    .where("expires_at", ">", now())
    .where("removed_at", "is", null)
    .executeTakeFirst();
}

export async function invite(change: Change, by: Member, email: string, role: Role): Promise<string> {
  if (!atLeast(by, role)) throw new Refusal(403, "Only an owner can invite an owner.");
  if (await activeMember(change.db, "email", email)) throw new Refusal(409, `${email} is already a member.`);
  const token = newToken();
  await change.db.deleteFrom("tickets").where("kind", "=", "invite").where("email", "=", email).execute();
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

async function manageable({ db }: Change, by: Member, id: string): Promise<Member> {
  const member = found(await activeMember(db, "id", id), "member");
  if (!atLeast(by, member.role)) throw new Refusal(403, "Only an owner can change an owner.");
  const otherOwner = await db
    .selectFrom("members")
    .select("id")
    .where("role", "=", "owner")
    .where("removed_at", "is", null)
    .where("id", "!=", id)
    .executeTakeFirst();
  if (!otherOwner) throw new Refusal(409, "The team needs an owner. Make someone else one first.");
  return member;
}

export async function setRole(change: Change, by: Member, id: string, role: Role): Promise<void> {
  const member = await manageable(change, by, id);
  await change.db.updateTable("members").set({ role }).where("id", "=", id).execute();
  // Invitations carry their sender's authority.
  if (!atLeast({ role }, member.role))
    await change.db.deleteFrom("tickets").where("kind", "=", "invite").where("member_id", "=", id).execute();
  await change.audit(actorOf(by), "member.role-changed", { member: member.email, role });
}

export async function removeMember(change: Change, by: Member, id: string): Promise<void> {
  const { db } = change;
  const member = await manageable(change, by, id);
  for (const device of await db.selectFrom("devices").selectAll().where("member_id", "=", id).execute())
    await removeDevice(change, actorOf(by), device);
  await db
    .updateTable("members")
    .set({ removed_at: change.now, password: null, oidc_subject: null })
    .where("id", "=", id)
    .execute();
  for (const table of ["sessions", "tickets", "git_emails"] as const)
    await db.deleteFrom(table).where("member_id", "=", id).execute();
  await change.audit(actorOf(by), "member.removed", { member: member.email });
}

export async function setGitEmails(change: Change, by: Member, id: string, emails: string[]): Promise<void> {
  const { db } = change;
  const member = found(await activeMember(db, "id", id), "member");
  await db.deleteFrom("git_emails").where("member_id", "=", id).execute();
  for (const email of new Set([member.email, ...emails])) {
    if (await db.selectFrom("git_emails").select("email").where("email", "=", email).executeTakeFirst())
      throw new Refusal(409, `${email} belongs to another member.`);
    await db.insertInto("git_emails").values({ email, member_id: id }).execute();
  }
  await change.audit(actorOf(by), "member.git-emails-set", { member: member.email, emails });
}
