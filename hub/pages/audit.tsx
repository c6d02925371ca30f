import { stringify } from "csv-stringify/sync";
import type { Hono } from "hono";
import { stream } from "hono/streaming";
import * as z from "zod";
import { incidentName } from "../../core/protocol/terms";
import { DAY, plural } from "../../core/words";
import type { Env, Hub } from "../context";
import { auditBatches, auditPage, verifyAudit } from "../domain/audit-trail";
import { fieldsOf, text } from "../fields";
import { only } from "./guards";
import { page } from "./layout";
import { Choice, Field, Table, Time, withQuery } from "./parts";

const PAGE_SIZE = 100;
const COLUMNS = ["seq", "time", "at", "actor", "action", "incident_id", "ask_id", "detail", "hash"];
const FILTER = {
  action: text(60).optional(),
  actor: text(200).optional(),
  incident: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^(?:inc-)?[0-9a-f]{4,24}$/, "Give an id such as INC-1a2b3c4d.")
    .transform((id) => id.replace("inc-", ""))
    .optional(),
  from: z.iso
    .date()
    .transform((day) => Date.parse(day))
    .optional(),
  to: z.iso
    .date()
    .transform((day) => Date.parse(day) + DAY)
    .optional(),
  before: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
};

function detailInWords(detail: string): string {
  try {
    return Object.entries(JSON.parse(detail))
      .filter(
        ([name, value]) => value !== null && !["signature", "publicKey", "digest", "endsAt", "device"].includes(name),
      )
      .map(([name, value]) => `${name}: ${value}`)
      .join("; ");
  } catch {
    // The entry was changed in the database, and this is the page that must say so.
    return detail;
  }
}

export function auditPages(app: Hono<Env>, hub: Hub): void {
  const { db } = hub.store;

  app.get("/audit", only(hub, "admin"), async (c) => {
    const filter = fieldsOf(c.req.query(), FILTER);
    const rows = await auditPage(db, filter, filter.before, PAGE_SIZE + 1, "desc");
    const actions = await db.selectFrom("audit").select("action").distinct().orderBy("action").execute();
    const verdict = c.req.query("verify") ? await verifyAudit(db) : undefined;
    return page(
      c,
      "Audit trail",
      <>
        {verdict && (
          <p class={verdict.firstBad ? "problem" : "done"} role="status">
            {verdict.firstBad
              ? `The chain is broken: entry ${verdict.firstBad} is missing or was changed.`
              : `The chain is whole: ${plural(verdict.entries, "entry", "entries")} verified.`}
          </p>
        )}
        <form class="filters">
          <Choice
            label="Action"
            name="action"
            value={filter.action}
            options={[["", "Any"], ...actions.map(({ action }) => action)]}
          />
          <Field label="Who" name="actor" value={filter.actor} />
          <Field label="Incident" name="incident" value={c.req.query("incident")} />
          <Field label="From" name="from" type="date" value={c.req.query("from")} />
          <Field label="To" name="to" type="date" value={c.req.query("to")} />
          <button type="submit" class="plain">
            Apply
          </button>
        </form>
        <p class="actions">
          <a href={withQuery(c, { verify: 1 })}>Verify the chain</a>
          <a href={withQuery(c, {}, "/audit/export.csv")}>Export as CSV</a>
          <a href={withQuery(c, {}, "/audit/export.json")}>Export as JSON</a>
        </p>
        <Table
          label="Entries"
          columns={["Entry", "Time", "Who", "Action", "Incident", "Detail"]}
          empty="No entry matches these filters."
          rows={rows
            .slice(0, PAGE_SIZE)
            .map(({ seq, at, actor, action, incident_id, detail }) => [
              seq,
              <Time at={at} />,
              actor,
              <code>{action}</code>,
              incident_id && <a href={`/cases/${incident_id}`}>{incidentName(incident_id)}</a>,
              <span class="typed">{detailInWords(detail)}</span>,
            ])}
        />
        {rows.length > PAGE_SIZE && (
          <a href={withQuery(c, { before: rows[PAGE_SIZE - 1]?.seq ?? 0, verify: "" })}>Older entries</a>
        )}
      </>,
    );
  });

  app.get("/audit/:name{export\\.(?:csv|json)}", only(hub, "admin"), (c) => {
    const filter = fieldsOf(c.req.query(), FILTER);
    const csv = c.req.path.endsWith(".csv");
    c.header("content-type", csv ? "text/csv; charset=utf-8" : "application/json");
    c.header("content-disposition", `attachment; filename="docket-audit.${csv ? "csv" : "json"}"`);
    return stream(c, async (out) => {
      await out.write(csv ? stringify([COLUMNS], { bom: true }) : "[");
      let separator = "";
      for await (const batch of auditBatches(db, filter)) {
        const rows = batch.map((row) => ({ ...row, time: new Date(row.at).toISOString() }));
        await out.write(
          csv
            ? stringify(rows, { columns: COLUMNS, escape_formulas: true })
            : separator + JSON.stringify(rows).slice(1, -1),
        );
        separator = ",";
      }
      if (!csv) await out.write("]");
    });
  });
}
