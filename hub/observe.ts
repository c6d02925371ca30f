import type { Hono } from "hono";
import { routePath } from "hono/route";
import { Counter, Gauge, Registry } from "prom-client";
import { bearer } from "./api/shapes";
import type { Env, Hub } from "./context";
import { Refusal } from "./refusal";
import { sameSecret } from "./vault";

/** The request log and the metrics. Both name a request by its route, never its address, which can hold a token. */
export function observe(app: Hono<Env>, { store, log, metricsToken }: Hub): void {
  const registry = new Registry();
  const registers = [registry];
  const labelNames = ["method", "route", "status"];
  const requests = new Counter({
    name: "docket_http_requests_total",
    help: "Requests answered.",
    labelNames,
    registers,
  });
  const seconds = new Counter({
    name: "docket_http_request_seconds_total",
    help: "Time spent answering them.",
    labelNames,
    registers,
  });
  const asks = new Gauge({
    name: "docket_open_asks",
    help: "Asks that are waiting or granted.",
    labelNames: ["state"],
    registers,
  });
  const queued = new Gauge({
    name: "docket_webhooks_queued",
    help: "Webhook deliveries that have not succeeded yet.",
    registers,
  });

  app.use(async (c, next) => {
    const started = performance.now();
    await next();
    const labels = { method: c.req.method, route: routePath(c), status: c.res.status };
    const ms = performance.now() - started;
    requests.inc(labels);
    seconds.inc(labels, ms / 1000);
    const routine = labels.status === 200 && /\/(?:sync|status|healthz|metrics)$/.test(labels.route);
    log[routine ? "debug" : "info"]({ ...labels, ms: Math.round(ms) }, "request");
  });

  app.get("/metrics", async (c) => {
    if (!sameSecret(bearer(c), metricsToken ?? ""))
      throw new Refusal(401, "Metrics need the token in DOCKET_METRICS_TOKEN.");
    const count = store.db.fn.countAll().as("count");
    for (const state of ["waiting", "granted"] as const)
      asks.set(
        { state },
        Number((await store.db.selectFrom("asks").select(count).where("state", "=", state).executeTakeFirst())?.count),
      );
    queued.set(Number((await store.db.selectFrom("deliveries").select(count).executeTakeFirst())?.count));
    return c.text(await registry.metrics(), 200, { "content-type": registry.contentType });
  });
}
