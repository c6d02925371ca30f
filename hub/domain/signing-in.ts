import { scrypt } from "node:crypto";
import { randomId, sha256 } from "../../core/protocol/ids";
import { DAY } from "../../core/words";
import type { Member } from "../db/schema";
import type { Change, Db, Store } from "../store";
import { newToken, sameSecret } from "../vault";
import { activeMember, actorOf } from "./members";

export const SESSION_LIFE: number = 7 * DAY;

function derive(password: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, { N: 2 ** 15, p: 3, maxmem: 64 << 20 }, (error, key) =>
      error ? reject(error) : resolve(`scrypt1:${salt}:${key.toString("hex")}`),
    ),
  );
}

export const hashPassword = (password: string): Promise<string> => derive(password, randomId(16));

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
