import { randomBytes } from "node:crypto";
import type { Hono } from "hono";
import * as z from "zod";
import { decisionsAt, TOKEN_USER } from "../../core/decisions/client";
import { messageOf } from "../../core/errors";
import { addressProblem } from "../../core/origin";
import { normaliseRemote, randomId, sha256 } from "../../core/protocol/ids";
import { API } from "../../core/protocol/terms";
import { plural } from "../../core/words";
import type { Env, Hub } from "../context";
import { actorOf } from "../domain/members";
import { formOf, linesOf, text } from "../fields";
import { addIntegration, integrationsOf, removeIntegration } from "../integrations/stored";
import { Refusal } from "../refusal";
import { newToken } from "../vault";
import { only } from "./guards";
import { page } from "./layout";
import { Action, Choice, Field, Once, Table } from "./parts";
import { SettingsTabs } from "./settings";

const HERE = "/settings/integrations";
const Address = text(2000).refine((url) => !addressProblem(url), {
  error: (issue) => addressProblem(String(issue.input)),
});

export function integrationPages(app: Hono<Env>, hub: Hub): void {
  const { store } = hub;

  app.get(HERE, only(hub, "owner"), async (c) => {
    const [hooks, [sentry], [peryx]] = [
      await integrationsOf(store, "webhook"),
      await integrationsOf(store, "sentry"),
      await integrationsOf(store, "peryx"),
    ];
    const tokens = await store.db.selectFrom("api_tokens").selectAll().orderBy("name").execute();
    const retried = await store.db
      .selectFrom("deliveries")
      .select(["integration_id", store.db.fn.countAll().as("count")])
      .where("attempts", ">", 0)
      .groupBy("integration_id")
      .execute();
    const backlog = (id: string): string => {
      const count = Number(retried.find(({ integration_id }) => integration_id === id)?.count ?? 0);
      return count ? `: ${plural(count, "delivery", "deliveries")} not accepted yet` : "";
    };
    const connected = [
      ...hooks.map(({ id, url, format }) => [id, `Webhook (${format})`, new URL(url).host + backlog(id)]),
      ...(sentry
        ? [
            [
              sentry.id,
              "Sentry",
              Object.entries(sentry.repos)
                .map((pair) => pair.join(" → "))
                .join(", "),
            ],
          ]
        : []),
      ...(peryx ? [[peryx.id, "Peryx", `${new URL(peryx.url).host}: ${peryx.routes.join(", ")}`]] : []),
      ...tokens.map(({ id, name, repository }) => [
        id,
        `Token "${name}"`,
        repository ? `Reads decisions of ${repository}` : "Opens cases",
      ]),
    ];
    return page(
      c,
      "Integrations",
      <>
        <SettingsTabs at={HERE} />
        {(await hub.peryx.problems()).map((problem) => (
          <p class="problem">{problem}</p>
        ))}
        <Table
          label="Integrations"
          columns={["Kind", "Details", "Remove"]}
          empty="Nothing is connected."
          rows={connected.map(([id, kind, details]) => [
            kind,
            details,
            <Action
              to={`${HERE}/${id}/remove`}
              label="Remove"
              confirm="Its secret is deleted, and cannot be brought back."
            />,
          ])}
        />
        <h2>Webhook</h2>
        <form method="post" action={`${HERE}/webhook`} class="card">
          <Field
            label="Webhook address"
            name="url"
            type="url"
            hint="Told of each request and its answer. It gets no transcript text, and no typed reason."
            required
          />
          <Choice
            label="Format"
            name="format"
            options={[
              ["generic", "Generic JSON"],
              ["slack", "Slack-compatible"],
            ]}
          />
          <button type="submit">Add webhook</button>
        </form>
        <h2>Sentry</h2>
        <form method="post" action={`${HERE}/sentry`} class="card">
          <Field
            label="Client secret"
            name="secret"
            type="password"
            autocomplete="off"
            hint={`Of an internal integration whose webhook URL is ${hub.publicUrl}${API}/sentry.${sentry ? " Leave it empty to keep the one that is stored." : ""}`}
            required={!sentry}
          />
          <label>
            Projects
            <textarea name="repos" rows={2} required>
              {Object.entries(sentry?.repos ?? {})
                .map((pair) => pair.join(" "))
                .join("\n")}
            </textarea>
            <small>One a line: the Sentry project's numeric id, a space, and its repo.</small>
          </label>
          <button type="submit">{sentry ? "Save Sentry projects" : "Connect Sentry"}</button>
        </form>
        <h2>Peryx</h2>
        <form method="post" action={`${HERE}/peryx`} class="card">
          <Field label="Peryx address" name="url" type="url" required />
          <Field label="User" name="user" hint="A local login. Leave it empty for a repository token." />
          <Field label="Password or token" name="secret" type="password" autocomplete="off" required />
          <Field label="Routes to mirror" name="routes" hint="Separated by spaces or commas." required />
          <button type="submit">Mirror Peryx</button>
        </form>
        <h2>Token</h2>
        <form method="post" action={`${HERE}/token`} class="card">
          <Field label="Token name" name="name" maxlength={100} required />
          <Choice
            label="It can"
            name="repository"
            options={[
              ["", "Open cases"],
              ...(peryx?.routes ?? []).map((route) => [route, `Read decisions of ${route}`] as const),
            ]}
          />
          <button type="submit">Make token</button>
        </form>
      </>,
    );
  });

  app.post(`${HERE}/webhook`, only(hub, "owner"), async (c) => {
    const form = await formOf(c, { url: Address, format: z.enum(["generic", "slack"]) });
    const secret = `whsec_${randomBytes(32).toString("base64")}`;
    await store.write((change) => addIntegration(change, actorOf(c.var.member), "webhook", { ...form, secret }));
    return page(
      c,
      "Webhook added",
      <Once label="Signing secret" value={secret}>
        Use it to check each delivery's signature. It is not shown again. <a href={HERE}>Back to Integrations</a>
      </Once>,
    );
  });

  app.post(`${HERE}/sentry`, only(hub, "owner"), async (c) => {
    const [stored] = await integrationsOf(store, "sentry");
    const { secret, repos: typed } = await formOf(c, {
      secret: stored ? text(500).default(stored.secret) : text(500),
      repos: text(20_000),
    });
    const repos = linesOf(typed).map((line) => {
      const [, project, repo = ""] = /^(\d+)[\s=:,]+(\S+)$/.exec(line) ?? [];
      if (!project || !normaliseRemote(repo))
        throw new Refusal(400, `"${line}" is not a project's id and a repo, such as: 42 github.com/acme/shop`);
      return [project, normaliseRemote(repo)];
    });
    await store.write((change) =>
      addIntegration(change, actorOf(c.var.member), "sentry", { secret, repos: Object.fromEntries(repos) }),
    );
    return c.redirect(HERE, 303);
  });

  app.post(`${HERE}/peryx`, only(hub, "owner"), async (c) => {
    const form = await formOf(c, {
      url: Address,
      user: text(200).default(TOKEN_USER),
      secret: text(500),
      routes: text(5000),
    });
    const routes = form.routes
      .split(/[\s,]+/)
      .map((route) => route.replace(/^\/|\/$/g, ""))
      .filter(Boolean);
    for (const repository of routes)
      await decisionsAt(
        form.url,
        form,
      )({ repository, limit: 1 }).catch((error) => Promise.reject(new Refusal(400, messageOf(error))));
    await store.write((change) => addIntegration(change, actorOf(c.var.member), "peryx", { ...form, routes }));
    return c.redirect(HERE, 303);
  });

  app.post(`${HERE}/token`, only(hub, "owner"), async (c) => {
    const { name, repository } = await formOf(c, { name: text(100), repository: text(512).nullable().default(null) });
    const token = newToken();
    await store.write(async (change) => {
      await change.db
        .insertInto("api_tokens")
        .values({ id: randomId(), hash: sha256(token), name, repository, scope: repository ? "decisions" : "cases" })
        .execute();
      await change.audit(actorOf(c.var.member), "token.made", { name, repository });
    });
    return page(
      c,
      "Token made",
      <Once label="Token" value={token}>
        It is not shown again. <a href={HERE}>Back to Integrations</a>
      </Once>,
    );
  });

  app.post(`${HERE}/:id/remove`, only(hub, "owner"), async (c) => {
    await store.write(async (change) => {
      const token = await change.db
        .deleteFrom("api_tokens")
        .where("id", "=", c.req.param("id"))
        .returning("name")
        .executeTakeFirst();
      if (token) await change.audit(actorOf(c.var.member), "token.removed", token);
      else await removeIntegration(change, actorOf(c.var.member), c.req.param("id"));
    });
    return c.redirect(HERE, 303);
  });
}
