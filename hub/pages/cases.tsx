import type { Hono } from "hono";
import * as z from "zod";
import { normaliseRemote } from "../../core/protocol/ids";
import { ASK_STATES, incidentName, SEVERITIES } from "../../core/protocol/terms";
import { OPENING } from "../api/cases";
import type { Env, Hub } from "../context";
import { closeOverdue } from "../domain/closing";
import { openCase } from "../domain/incidents";
import { actorOf } from "../domain/members";
import { PAGE_SIZE, queue } from "../domain/queue";
import { STATE_WORDS } from "../domain/state-words";
import { fieldsOf, formOf, Page, text } from "../fields";
import { only } from "./guards";
import { FACTS, factsOf } from "./incident";
import { page } from "./layout";
import { AskState, Choice, Field, Pager, Table } from "./parts";

const FILTER = {
  repo: text(500)
    .transform((repo) => normaliseRemote(repo) || repo)
    .optional(),
  severity: z.enum(SEVERITIES).optional(),
  transcript: z.enum([...ASK_STATES, "none"]).optional(),
  sort: z.enum(["recent", "severity", "seen"]).default("recent"),
  page: Page,
};

export function casesPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;

  app.get("/cases", only(hub, "admin"), async (c) => {
    const filter = fieldsOf(c.req.query(), FILTER);
    if (filter.transcript) await closeOverdue(store);
    const rows = await queue(store.db, filter);
    const filtered = filter.repo || filter.severity || filter.transcript || filter.page > 1;
    return page(
      c,
      "Cases",
      <>
        <div class="toolbar">
          <form class="filters">
            <Field label="Repo" name="repo" value={filter.repo} />
            <Choice
              label="Severity"
              name="severity"
              value={filter.severity}
              options={[
                ["", "Any"],
                ...SEVERITIES.slice(1).map((each) => [each, each === "critical" ? each : `${each} and above`] as const),
              ]}
            />
            <Choice
              label="Transcript"
              name="transcript"
              value={filter.transcript}
              options={[["", "Any"], ["none", "Not asked"], ...Object.entries(STATE_WORDS)]}
            />
            <Choice
              label="Sort by"
              name="sort"
              value={filter.sort}
              options={[
                ["recent", "Last seen"],
                ["severity", "Severity"],
                ["seen", "Times seen"],
              ]}
            />
            <button type="submit" class="plain">
              Apply
            </button>
          </form>
          <a class="button" href="/cases/new">
            Open a case
          </a>
        </div>
        <Table
          label="Cases"
          columns={["Incident", ...FACTS, "Transcript"]}
          empty={
            filtered
              ? "No case matches these filters."
              : 'No cases yet. Open one here, or run "Docket: Report Incident" in the editor.'
          }
          rows={rows
            .slice(0, PAGE_SIZE)
            .map((row) => [
              <a href={`/cases/${row.id}`}>{incidentName(row.id)}</a>,
              ...factsOf(row, row.member),
              row.state ? (
                <AskState ask={{ ...row, state: row.state }} now={store.now()} />
              ) : (
                <span class="quiet">Not asked</span>
              ),
            ])}
        />
        <Pager c={c} page={filter.page} more={rows.length > PAGE_SIZE} />
      </>,
    );
  });

  app.get("/cases/new", only(hub, "admin"), (c) =>
    page(
      c,
      "Open a case",
      <form method="post" action="/cases" class="card">
        <p>
          Name a commit, or a file and a line. Machines that have the repo open attribute the case at their next check.
        </p>
        <Field label="Repo" name="repo" hint="Its git remote, such as github.com/acme/shop." required />
        <Choice label="Severity" name="severity" value="high" options={SEVERITIES} />
        <Field label="Commit" name="commit" pattern="\s*[0-9a-fA-F]{7,64}\s*" hint="A hash of at least 7 characters." />
        <Field label="File" name="file" hint="From the repo's root, such as src/cart.js." />
        <Field label="Line" name="line" type="number" min={1} />
        <button type="submit">Open case</button>
      </form>,
    ),
  );

  app.post("/cases", only(hub, "admin"), async (c) => {
    const opening = await formOf(c, { ...OPENING, line: z.coerce.number().pipe(OPENING.line.unwrap()).optional() });
    return c.redirect(
      `/cases/${(await store.write((change) => openCase(change, actorOf(c.var.member), opening))).id}`,
      303,
    );
  });
}
