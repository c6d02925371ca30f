import type { Hono } from "hono";
import * as z from "zod";
import type { Env, Hub } from "../context";
import { cancelInvitation, invite } from "../domain/joining";
import { atLeast } from "../domain/members";
import { Email, fieldsOf, formOf, Page } from "../fields";
import { only } from "./guards";
import { page } from "./layout";
import { ROLES } from "./member";
import { Action, Choice, Field, Once, Pager, Table, Time } from "./parts";

const PAGE_SIZE = 100;

export function teamPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;
  const { db } = store;

  app.get("/team", only(hub, "admin"), async (c) => {
    const { page: number } = fieldsOf(c.req.query(), { page: Page });
    const members = await db
      .selectFrom("members")
      .selectAll()
      .where("removed_at", "is", null)
      .orderBy("email")
      .limit(PAGE_SIZE + 1)
      .offset((number - 1) * PAGE_SIZE)
      .execute();
    const devices = await db
      .selectFrom("devices")
      .selectAll()
      .where("member_id", "in", ["", ...members.map(({ id }) => id)])
      .where("removed_at", "is", null)
      .execute();
    const invitations = await db
      .selectFrom("tickets")
      .selectAll()
      .where("kind", "=", "invite")
      .where("expires_at", ">", store.now())
      .execute();
    return page(
      c,
      "Team",
      <>
        <Table
          label="Members"
          columns={["Member", "E-mail address", "Role", "Machines, and their last sync"]}
          empty="No members on this page."
          rows={members.slice(0, PAGE_SIZE).map(({ id, name, email, role }) => [
            <a href={`/team/${id}`}>{name}</a>,
            email,
            role,
            devices
              .filter((device) => device.member_id === id)
              .map((device) => {
                const last = hub.polling.seen.get(device.id) ?? device.last_sync_at;
                return (
                  <div>
                    {device.name}, {last ? <Time at={last} /> : "never"}
                  </div>
                );
              }),
          ])}
        />
        <Pager c={c} page={number} more={members.length > PAGE_SIZE} />
        <h2>Invite someone</h2>
        <form method="post" action="/invitations" class="filters card">
          <Field label="E-mail address" name="email" type="email" required />
          <Choice label="Role" name="role" options={ROLES.filter((role) => atLeast(c.var.member, role))} />
          <button type="submit">Make an invite link</button>
        </form>
        <Table
          label="Invitations"
          columns={["Invited", "Role", "Expires", "Cancel"]}
          empty="No invitation is waiting."
          rows={invitations.map(({ hash, email, role, expires_at }) => [
            email,
            role,
            <Time at={expires_at} />,
            atLeast(c.var.member, role) ? <Action to={`/invitations/${hash}/cancel`} label="Cancel" /> : "",
          ])}
        />
      </>,
    );
  });

  app.post("/invitations", only(hub, "admin"), async (c) => {
    const { email, role } = await formOf(c, { email: Email, role: z.enum(ROLES) });
    const token = await store.write((change) => invite(change, c.var.member, email, role));
    return page(
      c,
      "Invitation",
      <Once label="Invite link" value={`${hub.publicUrl}/join/${token}`}>
        Send it to {email}. It works once, for seven days.
      </Once>,
    );
  });

  app.post("/invitations/:hash/cancel", only(hub, "admin"), async (c) => {
    await store.write((change) => cancelInvitation(change, c.var.member, c.req.param("hash")));
    return c.redirect("/team", 303);
  });
}
