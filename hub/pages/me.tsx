import type { Hono } from "hono";
import * as z from "zod";
import { incidentName, LONGEST_REASON } from "../../core/protocol/terms";
import type { Env, Hub } from "../context";
import { askById } from "../domain/asking";
import { closeAsk, stateAt } from "../domain/closing";
import { newLinkCode } from "../domain/devices";
import { actorOf } from "../domain/members";
import { formOf, Reason } from "../fields";
import { Refusal } from "../refusal";
import { only } from "./guards";
import { page } from "./layout";
import { MemberDetails } from "./member";
import { Action, AskState, Field, Once, Table, Time } from "./parts";

/** A member's own page. From here they can deny and revoke, for the day a laptop is lost, but never grant. */
export function myPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;
  const { db } = store;

  app.get("/me", only(hub, "member"), async (c) => {
    const { member } = c.var;
    const now = store.now();
    const mine = db.selectFrom("asks").where("member_id", "=", member.id);
    const asks = await mine
      .selectAll()
      .orderBy((by) => by("due_at", "is", null))
      .orderBy("asked_at", "desc")
      .limit(500)
      .execute();
    const reads = await db
      .selectFrom("reads")
      .selectAll()
      .where("ask_id", "in", mine.select("id"))
      .orderBy("seq")
      .execute();
    return page(
      c,
      "My page",
      <>
        <h2>Requests for my transcripts</h2>
        <p class="quiet">Granting happens only in your editor. You can deny or revoke here too.</p>
        <Table
          label="Requests"
          columns={["Incident", "Asked by", "Reason", "State", "Opened by", "Answer"]}
          empty="Nobody has asked you for a transcript."
          rows={asks.map((ask) => [
            <code>{incidentName(ask.incident_id)}</code>,
            <>
              {ask.asker ?? "Auto-grant"}
              <br />
              <Time at={ask.asked_at} />
            </>,
            <span class="typed">{ask.reason}</span>,
            <>
              <AskState ask={ask} now={now} />
              {stateAt(ask, now) === "waiting" && (
                <div class="quiet">
                  lapses <Time at={ask.lapses_at} />
                </div>
              )}
            </>,
            reads
              .filter((read) => read.ask_id === ask.id)
              .map((read) => (
                <div>
                  {read.reader}, <Time at={read.at} />
                </div>
              )),
            stateAt(ask, now) === "waiting" ? (
              <form method="post" action={`/me/asks/${ask.id}/deny`} class="filters">
                <Field label="Reason" name="reason" maxlength={LONGEST_REASON} required />
                <button type="submit" class="plain">
                  Deny
                </button>
              </form>
            ) : (
              stateAt(ask, now) === "granted" && <Action to={`/me/asks/${ask.id}/revoke`} label="Revoke" />
            ),
          ])}
        />
        {await MemberDetails({ hub, member })}
        <h2>Link a machine</h2>
        <Action to="/me/link-code" label="Get a link code" />
      </>,
    );
  });

  app.post("/me/link-code", only(hub, "member"), async (c) =>
    page(
      c,
      "Link a machine",
      <>
        <p>In VS Code, run "Docket: Link to Hub" and give it these.</p>
        <Once label="Hub address" value={hub.publicUrl} />
        <Once label="Link code" value={await store.write((change) => newLinkCode(change, c.var.member))}>
          It works once, for ten minutes.
        </Once>
      </>,
    ),
  );

  app.post("/me/asks/:id/:answer{deny|revoke}", only(hub, "member"), async (c) => {
    const { reason } = await formOf(c, {
      reason: c.req.param("answer") === "deny" ? Reason : z.undefined().optional(),
    });
    await store.write(async (change) => {
      const ask = await askById(change.db, c.req.param("id"));
      if (ask.member_id !== c.var.member.id) throw new Refusal(403, "That request was made to someone else.");
      await closeAsk(
        change,
        actorOf(c.var.member),
        ask,
        reason && ask.state === "waiting" ? "denied" : "revoked",
        reason,
      );
    });
    return c.redirect("/me", 303);
  });
}
