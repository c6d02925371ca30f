import type { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import * as z from "zod";
import type { Ctx, Env, Hub } from "../context";
import type { Member } from "../db/schema";
import { removeDevice } from "../domain/devices";
import { activeMember, actorOf, atLeast, removeMember, setGitEmails, setRole } from "../domain/members";
import { Email, fieldsOf, formOf, linesOf } from "../fields";
import { found, Refusal } from "../refusal";
import { only } from "./guards";
import { page } from "./layout";
import { Action, Choice, Table, Time } from "./parts";

export const ROLES = ["member", "admin", "owner"] as const;

export async function MemberDetails({
  hub,
  member,
  locked = false,
}: {
  hub: Hub;
  member: Member;
  locked?: boolean;
}): Promise<JSX.Element> {
  const { db } = hub.store;
  const devices = await db
    .selectFrom("devices")
    .selectAll()
    .where("member_id", "=", member.id)
    .where("removed_at", "is", null)
    .orderBy("linked_at")
    .execute();
  const emails = await db
    .selectFrom("git_emails")
    .select("email")
    .where("member_id", "=", member.id)
    .orderBy("email")
    .execute();
  return (
    <>
      <h2>Machines</h2>
      <Table
        label="Machines"
        columns={["Name", "Last sync", "May be asked", "Auto-grant", "Remove"]}
        empty="No machine is linked."
        rows={devices.map((device) => {
          const last = hub.polling.seen.get(device.id) ?? device.last_sync_at;
          return [
            device.name,
            last ? <Time at={last} /> : "Never",
            device.delegation ? "Yes" : "No",
            device.auto_grant ? "On" : "Off",
            !locked && (
              <Action
                to={`/devices/${device.id}/remove`}
                label="Remove"
                confirm="This closes its requests and grants."
              />
            ),
          ];
        })}
      />
      <h2>Git addresses</h2>
      <form method="post" action={`/team/${member.id}/emails`} class="card">
        <label>
          Commits by these addresses are {member.name}'s
          <textarea name="emails" rows={2} readonly={locked}>
            {emails.map(({ email }) => email).join("\n")}
          </textarea>
          <small>One a line.</small>
        </label>
        {!locked && (
          <button type="submit" class="plain">
            Save addresses
          </button>
        )}
      </form>
    </>
  );
}

export function memberPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;
  /** The page to return to, if the caller may manage this member's things. */
  const pageOf = async (c: Ctx, memberId: string): Promise<string> => {
    if (memberId === c.var.member.id) return "/me";
    const other = await activeMember(store.db, "id", memberId);
    if (!atLeast(c.var.member, other?.role === "owner" ? "owner" : "admin"))
      throw new Refusal(403, "That belongs to someone else.");
    return `/team/${memberId}`;
  };

  app.get("/team/:id", only(hub, "admin"), async (c) => {
    const member = found(await activeMember(store.db, "id", c.req.param("id")), "member");
    const locked = !atLeast(c.var.member, member.role);
    return page(
      c,
      member.name,
      <>
        <p class="quiet">
          {member.email}, {member.role}
        </p>
        {await MemberDetails({ hub, member, locked })}
        <h2>Membership</h2>
        {atLeast(c.var.member, "owner") && (
          <form method="post" action={`/team/${member.id}/role`} class="filters">
            <Choice label="Role" name="role" value={member.role} options={ROLES} />
            <button type="submit" class="plain">
              Change role
            </button>
          </form>
        )}
        {locked ? (
          <p class="quiet">Only an owner can change an owner.</p>
        ) : (
          <Action
            to={`/team/${member.id}/remove`}
            label="Remove from team"
            confirm="This signs them out, unlinks their machines and closes their requests and grants."
          />
        )}
      </>,
    );
  });

  app.post("/team/:id/role", only(hub, "owner"), async (c) => {
    const { role } = await formOf(c, { role: z.enum(ROLES) });
    await store.write((change) => setRole(change, c.var.member, c.req.param("id"), role));
    return c.redirect(c.req.param("id") === c.var.member.id ? "/me" : "/team", 303);
  });

  app.post("/team/:id/remove", only(hub, "admin"), async (c) => {
    await store.write((change) => removeMember(change, c.var.member, c.req.param("id")));
    return c.redirect("/team", 303);
  });

  app.post("/team/:id/emails", only(hub, "member"), async (c) => {
    const back = await pageOf(c, c.req.param("id"));
    const typed = await formOf(c, { emails: z.string().optional() });
    const { emails } = fieldsOf({ emails: linesOf(typed.emails) }, { emails: z.array(Email).max(50) });
    await store.write((change) => setGitEmails(change, c.var.member, c.req.param("id"), emails));
    return c.redirect(back, 303);
  });

  app.post("/devices/:id/remove", only(hub, "member"), async (c) => {
    const device = found(
      await store.db.selectFrom("devices").selectAll().where("id", "=", c.req.param("id")).executeTakeFirst(),
      "device",
    );
    const back = await pageOf(c, device.member_id);
    await store.write((change) => removeDevice(change, actorOf(c.var.member), device));
    return c.redirect(back, 303);
  });
}
