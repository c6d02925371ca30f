import type { Member, Role } from "../db/schema";
import { found, Refusal } from "../refusal";
import type { Change, Db } from "../store";
import { removeDevice } from "./devices";

const RANK: Record<Role, number> = { member: 0, admin: 1, owner: 2 };

export const atLeast = (member: Pick<Member, "role">, role: Role): boolean => RANK[member.role] >= RANK[role];
export const actorOf = ({ name, email }: Pick<Member, "name" | "email">): string => `${name} <${email}>`;

export function activeMember(db: Db, by: "id" | "email" | "oidc_subject", value: string): Promise<Member | undefined> {
  return db.selectFrom("members").selectAll().where(by, "=", value).where("removed_at", "is", null).executeTakeFirst();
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
  await assignRole(change, actorOf(by), await manageable(change, by, id), role);
}

export async function assignRole(change: Change, actor: string, member: Member, role: Role): Promise<void> {
  const { id } = member;
  await change.db.updateTable("members").set({ role }).where("id", "=", id).execute();
  // Invitations carry their sender's authority.
  if (!atLeast({ role }, member.role))
    await change.db.deleteFrom("tickets").where("kind", "=", "invite").where("member_id", "=", id).execute();
  await change.audit(actor, "member.role-changed", { member: member.email, role });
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
