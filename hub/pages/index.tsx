import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import type { Ctx, Env, Hub } from "../context";
import { largestBody } from "../limits";
import { found, type Refusal } from "../refusal";
import { auditPages } from "./audit";
import { casesPages } from "./cases";
import { incidentPages } from "./incident";
import { integrationPages } from "./integrations";
import { page } from "./layout";
import { myPages } from "./me";
import { memberPages } from "./member";
import { oidcPages } from "./oidc";
import { readerPages } from "./reader";
import { settingsPages } from "./settings";
import { signInPages } from "./sign-in";
import { teamPages } from "./team";

const ASSETS = new Map([
  ["hub.css", "text/css"],
  ["reader.js", "text/javascript"],
  ["icon.svg", "image/svg+xml"],
]);
const SELF = ["'self'"];

export function refusalPage(c: Ctx, { status, message }: Refusal): Response | Promise<Response> {
  return page(
    c,
    status === 404 ? "Not found" : status === 410 ? "Closed" : "That did not work",
    <>
      <p class="problem" role="alert">
        {message}
      </p>
      <p>
        {status === 400 && "Your browser's Back button keeps what you typed. "}
        <a href="/">Go to the start page</a>
      </p>
    </>,
    status,
  );
}

/** The dashboard: pages and forms rendered on the server. */
export function dashboard(hub: Hub): Hono<Env> {
  const app = new Hono<Env>();
  app.use(
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        scriptSrc: SELF,
        styleSrc: SELF,
        imgSrc: SELF,
        connectSrc: SELF,
        formAction: SELF,
        frameAncestors: ["'none'"],
        baseUri: ["'none'"],
      },
      // Stricter than this, and browsers blank the Origin header that the CSRF check reads.
      referrerPolicy: "same-origin",
      strictTransportSecurity: hub.publicUrl.startsWith("https:") && "max-age=15552000",
    }),
    csrf({ origin: (origin, c) => origin === hub.publicUrl || origin === new URL(c.req.url).origin }),
    largestBody(64 << 10, "64 KiB"),
    async (c, next) => {
      c.header("cache-control", "no-store");
      await next();
    },
  );
  app.get("/assets/:name", async (c) => {
    const name = c.req.param("name");
    const type = found(ASSETS.get(name), "file");
    return c.body(await readFile(join(hub.assets, name), "utf8"), 200, {
      "content-type": `${type}; charset=utf-8`,
      "cache-control": "max-age=300",
    });
  });
  for (const add of [
    signInPages,
    oidcPages,
    integrationPages,
    casesPages,
    incidentPages,
    readerPages,
    myPages,
    teamPages,
    memberPages,
    auditPages,
    settingsPages,
  ])
    add(app, hub);
  return app;
}
