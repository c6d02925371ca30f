import type { Hono } from "hono";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { incidentName, isClosed, LONGEST_REASON } from "../../core/protocol/terms";
import { plural } from "../../core/words";
import type { Env, Hub } from "../context";
import type { AskRow, IncidentRow } from "../db/schema";
import { addressee, ask, askById } from "../domain/asking";
import { closeAsk, stateAt } from "../domain/closing";
import { incidentById } from "../domain/incidents";
import { actorOf } from "../domain/members";
import { formOf, Reason } from "../fields";
import { found } from "../refusal";
import { settingsOf } from "../store";
import { only } from "./guards";
import { page } from "./layout";
import { Action, AskState, SeverityTag, Time } from "./parts";

/** All that an incident shows. */
export const FACTS = ["Severity", "Repo", "Agent session", "Attributed to", "Confidence", "Times seen"];

export function factsOf(incident: IncidentRow, member: string | null): Child[] {
  const pending = incident.standing === 0;
  const quiet = (words: string): Child => <span class="quiet">{words}</span>;
  return [
    <SeverityTag rank={incident.severity} />,
    incident.repo,
    incident.agent_session ? "Yes" : quiet(pending ? "Not known yet" : "None found"),
    member ?? quiet(pending ? "Waiting for a machine" : "Nobody"),
    incident.confidence === "none" ? quiet("None") : incident.confidence,
    incident.times_seen,
  ];
}

function AskCard({ row, now }: { row: AskRow; now: number }): JSX.Element {
  const state = stateAt(row, now);
  return (
    <article class="card">
      <p>
        <AskState ask={row} now={now} />
      </p>
      <p>
        {row.asker ? `${row.asker} asked` : "Raised for auto-grant"} on <Time at={row.asked_at} />.{" "}
        {state === "waiting" && (
          <>
            It lapses on <Time at={row.lapses_at} />.
          </>
        )}
      </p>
      {row.asker && <blockquote>{row.reason}</blockquote>}
      {row.denial && (
        <>
          <p>The developer's reason:</p>
          <blockquote>{row.denial}</blockquote>
        </>
      )}
      <div class="actions">
        {state === "granted" && (
          <a class="button" href={`/asks/${row.id}`}>
            Read transcript
          </a>
        )}
        {state === "granted" && (
          <Action to={`/asks/${row.id}/close`} label="Hand back" confirm="This deletes the hub's copy for everyone." />
        )}
        {state === "waiting" && <Action to={`/asks/${row.id}/close`} label="Withdraw" />}
      </div>
    </article>
  );
}

export function incidentPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;
  const { db } = store;

  app.get("/cases/:id", only(hub, "admin"), async (c) => {
    const incident = found(await incidentById(db, c.req.param("id")), "incident");
    const settings = settingsOf(await store.team());
    const member = await db
      .selectFrom("members")
      .select("name")
      .where("id", "=", incident.member_id ?? "")
      .executeTakeFirst();
    const reporter = await db
      .selectFrom("devices")
      .innerJoin("members", "members.id", "member_id")
      .select(["members.id", "members.name"])
      .where("devices.id", "=", incident.device_id ?? "")
      .executeTakeFirst();
    const asks = await db
      .selectFrom("asks")
      .selectAll()
      .where("incident_id", "=", incident.id)
      .orderBy("asked_at", "desc")
      .execute();
    const target = await addressee(db, incident, settings, store.now());
    const now = store.now();
    const cards = (closed: boolean): Child =>
      asks.filter((row) => isClosed(stateAt(row, now)) === closed).map((row) => <AskCard row={row} now={now} />);
    return page(
      c,
      incidentName(incident.id),
      <>
        <dl class="facts card">
          {factsOf(incident, member?.name ?? null).map((fact, index) => (
            <div>
              <dt>{FACTS[index]}</dt>
              <dd>{fact}</dd>
            </div>
          ))}
        </dl>
        {member && reporter && reporter.id !== incident.member_id && (
          <p class="notice">
            A colleague's machine ({reporter.name}'s) made this attribution, not {member.name}'s own. That is often
            innocent, since every checkout sees the same commit.
          </p>
        )}
        <h2>Transcript</h2>
        {cards(false)}
        {typeof target === "string" ? (
          <p class="quiet">{target}</p>
        ) : (
          <form method="post" action={`/cases/${incident.id}/asks`} class="card">
            <label>
              Why do you need it?
              <textarea name="reason" rows={3} maxlength={LONGEST_REASON} required />
              <small>
                {member?.name} sees this in the editor, chooses what to share, and may say no. Unanswered, the request
                lapses in {plural(settings.lapseDays, "day")}.
              </small>
            </label>
            <button type="submit">Ask for the transcript</button>
          </form>
        )}
        {cards(true)}
      </>,
    );
  });

  app.post("/cases/:id/asks", only(hub, "admin"), async (c) => {
    const { reason } = await formOf(c, { reason: Reason });
    const made = await store.write(async (change) =>
      ask(change, c.var.member, found(await incidentById(change.db, c.req.param("id")), "incident"), reason),
    );
    return c.redirect(`/cases/${made.incident_id}`, 303);
  });

  app.post("/asks/:id/close", only(hub, "admin"), async (c) => {
    const closed = await store.write(async (change) => {
      const row = await askById(change.db, c.req.param("id"));
      return closeAsk(change, actorOf(c.var.member), row, row.state === "granted" ? "returned" : "withdrawn");
    });
    return c.redirect(`/cases/${closed.incident_id}`, 303);
  });
}
