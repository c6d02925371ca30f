import { OpenAPIHono } from "@hono/zod-openapi";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import { codeOf } from "../core/errors";
import { version } from "../package.json";
import { casesApi } from "./api/cases";
import { decisionsApi } from "./api/decisions";
import { deviceApi } from "./api/devices";
import { sentryApi } from "./api/sentry";
import type { Ctx, Env, Hub } from "./context";
import { invalid } from "./fields";
import { observe } from "./observe";
import { dashboard, refusalPage } from "./pages";
import { Refusal } from "./refusal";

function refuse(c: Ctx, refusal: Refusal): Response | Promise<Response> {
  const wantsJson = /^\/(?:api\/|\+|healthz|metrics)/.test(c.req.path) || c.req.header("accept") === "application/json";
  if (refusal.status === 401 && /^\/(?:api\/|metrics)/.test(c.req.path))
    c.header("www-authenticate", 'Bearer realm="docket"');
  return wantsJson ? c.json({ error: refusal.message, code: refusal.code }, refusal.status) : refusalPage(c, refusal);
}

export function createApp(hub: Hub): OpenAPIHono<Env> {
  const app = new OpenAPIHono<Env>({
    defaultHook: (result) => {
      if (!result.success) throw invalid(result.error);
    },
  });
  observe(app, hub);
  app.get("/healthz", async (c) => {
    await hub.store.team().catch(() => Promise.reject(new Refusal(503, "The database does not answer.")));
    return c.json({ status: "ok", version });
  });
  for (const add of [deviceApi, casesApi, sentryApi, decisionsApi]) add(app, hub);
  app.openAPIRegistry.registerComponent("securitySchemes", "device", {
    type: "http",
    scheme: "bearer",
    description: "The token that linking gave the device.",
  });
  app.openAPIRegistry.registerComponent("securitySchemes", "token", {
    type: "http",
    scheme: "bearer",
    description: "A token from the hub's Integrations page.",
  });
  app.openAPIRegistry.registerComponent("securitySchemes", "decisions", {
    type: "http",
    scheme: "basic",
    description: "The user __token__, and a token for the repository.",
  });
  app.openAPIRegistry.registerComponent("securitySchemes", "sentry", {
    type: "apiKey",
    in: "header",
    name: "Sentry-Hook-Signature",
  });
  app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "Docket hub", version } });
  app.all("/api/*", (c) =>
    refuse(c, new Refusal(404, "This hub has no such address. It speaks version 1 of the protocol.")),
  );
  app.route("/", dashboard(hub));
  app.notFound((c) => refuse(c, new Refusal(404, "There is no such page.")));
  app.onError((error, c) => {
    if (error instanceof Refusal) return refuse(c, error);
    if (error instanceof HTTPException)
      return refuse(c, new Refusal(error.status, error.message || "That form was sent from another site."));
    // PostgreSQL cannot hold a NUL in text, wherever in a request it came from.
    if (codeOf(error) === "22021") return refuse(c, new Refusal(400, "A NUL character is not text."));
    // A driver's message can quote the values of a query, so only its kind and place are logged.
    hub.log.error(
      {
        route: routePath(c),
        error: error.name,
        code: codeOf(error),
        stack: error.stack?.split("\n").filter((line) => /^\s+at /.test(line)),
      },
      "request failed",
    );
    return refuse(c, new Refusal(500, "The hub failed. Its log has the details."));
  });
  return app;
}
