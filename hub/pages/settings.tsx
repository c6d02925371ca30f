import type { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import { RE2JS } from "re2js";
import * as z from "zod";
import { messageOf } from "../../core/errors";
import { SEVERITIES } from "../../core/protocol/terms";
import { Settings } from "../../core/protocol/wire";
import type { Env, Hub } from "../context";
import { repoNamed } from "../domain/incidents";
import { actorOf } from "../domain/members";
import { fieldsOf, formOf, linesOf, text } from "../fields";
import { Refusal } from "../refusal";
import { settingsOf } from "../store";
import { only } from "./guards";
import { page } from "./layout";
import { Choice, Field, Table } from "./parts";

const Days = z.coerce.number().int().min(1).max(90);

export function SettingsTabs({ at }: { at: string }): JSX.Element {
  const tabs = {
    "/settings": "Requests",
    "/settings/integrations": "Integrations",
    "/settings/raw-fidelity": "Raw fidelity",
  };
  return (
    <nav class="tabs" aria-label="Settings">
      {Object.entries(tabs).map(([to, label]) => (
        <a href={to} aria-current={to === at ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

function assertPattern(source: string): void {
  try {
    if (RE2JS.compile(source).matcher("").find()) throw new Error("it matches empty text");
  } catch (error) {
    throw new Refusal(400, `The pattern ${source} cannot be used: ${messageOf(error)}`);
  }
}

export function settingsPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;

  app.get("/settings", only(hub, "owner"), async (c) => {
    const team = await store.team();
    const settings = settingsOf(team);
    return page(
      c,
      "Settings",
      <>
        <SettingsTabs at="/settings" />
        {c.req.query("saved") && (
          <p class="done" role="status">
            Saved. Machines get the change at their next check.
          </p>
        )}
        <form method="post" action="/settings" class="card">
          <Field label="Team name" name="name" value={team.name} maxlength={100} required />
          <Field
            label="Days until an unanswered request lapses"
            name="lapseDays"
            type="number"
            min={1}
            max={90}
            value={settings.lapseDays}
            required
          />
          <Field
            label="Days until a grant closes"
            name="grantDays"
            type="number"
            min={1}
            max={90}
            value={settings.grantDays}
            hint="Requests and grants that exist keep their dates."
            required
          />
          <Choice
            label="Lowest severity that can be asked about"
            name="severityFloor"
            value={settings.severityFloor}
            options={SEVERITIES}
          />
          <label>
            Extra scrub patterns
            <textarea name="scrubPatterns" rows={4} spellcheck={false}>
              {settings.scrubPatterns.join("\n")}
            </textarea>
            <small>
              Regular expressions in RE2 syntax, one a line. Machines remove their matches as well as everything else.
            </small>
          </label>
          <button type="submit">Save</button>
        </form>
      </>,
    );
  });

  app.post("/settings", only(hub, "owner"), async (c) => {
    const { name, ...form } = await formOf(c, {
      name: text(100),
      lapseDays: Days,
      grantDays: Days,
      severityFloor: z.enum(SEVERITIES),
      scrubPatterns: z.string().optional(),
    });
    const changed = {
      ...form,
      ...fieldsOf({ scrubPatterns: linesOf(form.scrubPatterns) }, { scrubPatterns: Settings.shape.scrubPatterns }),
    };
    changed.scrubPatterns.forEach(assertPattern);
    await store.write(async (change) => {
      Object.assign(change.team, { name, settings: JSON.stringify({ ...change.settings, ...changed }) });
      await change.audit(actorOf(c.var.member), "settings.changed", {
        ...changed,
        scrubPatterns: changed.scrubPatterns.length,
      });
    });
    return c.redirect("/settings?saved=1", 303);
  });

  app.get("/settings/raw-fidelity", only(hub, "owner"), async (c) =>
    page(
      c,
      "Raw fidelity",
      <>
        <SettingsTabs at="/settings/raw-fidelity" />
        <form method="post" class="card">
          <p>
            For a repo listed here, a developer who grants a transcript may choose to leave{" "}
            <b>user names in paths, e-mail addresses and IP addresses</b> unmasked. Those are personal data, perhaps
            your customers', and every owner and admin can then read them.
          </p>
          <p>
            It sends nothing by itself, and auto-grant never uses it. Secrets, payment cards, IBANs and phone numbers
            are always removed. The change is recorded in the audit trail.
          </p>
          <Field label="Repo" name="repo" hint="Its git remote, such as github.com/acme/shop." required />
          <label class="check">
            <input type="checkbox" name="on" value="yes" required /> I have read what this allows.
          </label>
          <button type="submit">Allow raw fidelity</button>
        </form>
        <Table
          label="Repos with raw fidelity"
          columns={["Repo", "Switch off"]}
          empty="No repo allows raw fidelity."
          rows={settingsOf(await store.team()).rawFidelityRepos.map((repo) => [
            repo,
            <form method="post">
              <input type="hidden" name="on" value="no" />
              <button type="submit" name="repo" value={repo} class="plain">
                Switch off
              </button>
            </form>,
          ])}
        />
      </>,
    ),
  );

  app.post("/settings/raw-fidelity", only(hub, "owner"), async (c) => {
    const form = await formOf(c, {
      repo: text(500),
      on: z.enum(["yes", "no"], "Confirm that you have read what this allows."),
    });
    const repo = repoNamed(form.repo);
    await store.write(async (change) => {
      const others = change.settings.rawFidelityRepos.filter((each) => each !== repo);
      change.team.settings = JSON.stringify({
        ...change.settings,
        rawFidelityRepos: form.on === "yes" ? [...others, repo] : others,
      });
      await change.audit(actorOf(c.var.member), `raw-fidelity.${form.on === "yes" ? "on" : "off"}`, { repo });
    });
    return c.redirect("/settings/raw-fidelity", 303);
  });
}
