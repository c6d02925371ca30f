import { expect, test } from "vitest";
import { sha256 } from "../../core/protocol/ids";
import { grantStatement } from "../../core/protocol/signatures";
import { DAY } from "../../core/words";
import { Visitor } from "../../scripts/tools/visitor";
import { ORIGIN, Team } from "../support/team";

const CALLERS = ["nobody", "device", "otherDevice", "token", "member", "developer", "admin", "owner"];
const ANYONE = CALLERS;
const MEMBERS = ["member", "developer", "admin", "owner"];
const ADMINS = ["admin", "owner"];
const OWNERS = ["owner"];
const DEVICES = ["device", "otherDevice"];
const NO_ID = "0".repeat(24);

/**
 * Each route, who gets past its guards, and the status that they then get. The ask, the device and the member in an
 * address are the developer's. Routes that remove something come last.
 */
const ROUTES = [
  ["GET /healthz", ANYONE, 200],
  ["GET /openapi.json", ANYONE, 200],
  ["GET /assets/:name", ANYONE, 200],
  ["GET /metrics", []],
  ["GET /+policy/decisions", []],
  ["POST /api/v1/sentry", []],
  ["POST /api/v1/link", []],
  ["POST /api/v1/cases", ["token"], 200],
  ["POST /api/v1/sync", DEVICES, 200],
  ["PUT /api/v1/asks/:id/grant", ["device"], 200],
  ["GET /", MEMBERS, 302],
  ["GET /sign-in", ANYONE, 200],
  ["POST /sign-in", ANYONE, 400],
  ["GET /join/:token", ANYONE, 404],
  ["POST /join/:token", ANYONE, 404],
  ["GET /oidc/start", ANYONE, 404],
  ["GET /oidc/callback", ANYONE, 404],
  ["GET /cases", ADMINS, 200],
  ["GET /cases/new", ADMINS, 200],
  ["POST /cases", ADMINS, 400],
  ["GET /cases/:id", ADMINS, 200],
  ["POST /cases/:id/asks", ADMINS, 400],
  ["GET /asks/:id", ADMINS, 200],
  ["GET /asks/:id/status", ADMINS, 200],
  ["POST /asks/:id/transcript", ADMINS, 200],
  ["GET /me", MEMBERS, 200],
  ["POST /me/link-code", MEMBERS, 200],
  ["GET /team", ADMINS, 200],
  ["GET /team/:id", ADMINS, 200],
  ["POST /team/:id/emails", ["developer", ...ADMINS], 303],
  ["POST /team/:id/role", OWNERS, 400],
  ["POST /invitations", ADMINS, 400],
  ["POST /invitations/:hash/cancel", ADMINS, 303],
  ["GET /audit", ADMINS, 200],
  ["GET /audit/:name{export\\.(?:csv|json)}", ADMINS, 200],
  ["GET /settings", OWNERS, 200],
  ["POST /settings", OWNERS, 400],
  ["GET /settings/raw-fidelity", OWNERS, 200],
  ["POST /settings/raw-fidelity", OWNERS, 400],
  ["GET /settings/integrations", OWNERS, 200],
  ["POST /settings/integrations/webhook", OWNERS, 400],
  ["POST /settings/integrations/sentry", OWNERS, 400],
  ["POST /settings/integrations/peryx", OWNERS, 400],
  ["POST /settings/integrations/token", OWNERS, 400],
  ["POST /settings/integrations/:id/remove", OWNERS, 303],
  ["POST /me/asks/:id/:answer{deny|revoke}", ["developer"], 303],
  ["POST /asks/:id/close", ADMINS, 303],
  ["DELETE /api/v1/device", DEVICES, 200],
  ["POST /devices/:id/remove", ["developer", ...ADMINS], 303],
  ["POST /team/:id/remove", ADMINS, [303, 404]],
  ["POST /sign-out", ["member", "admin", "owner"], 303],
];

const LINK = { code: "WRONG", publicKey: "k".repeat(43), deviceName: "Laptop", delegation: true };
const json = (body, headers = {}) => ({
  method: "POST",
  body: JSON.stringify(body),
  headers: { "content-type": "application/json", ...headers },
});

/** The Authorization header that a linked machine sends. */
async function authorizationOf(laptop) {
  let header;
  laptop.network = (_url, init, forward) => {
    header = new Headers(init.headers).get("authorization");
    return forward();
  };
  await laptop.machine.check();
  return { authorization: header };
}

async function start() {
  const team = await Team.start({ DOCKET_METRICS_TOKEN: sha256("metrics") });
  const laptop = await team.developer();
  const askId = await laptop.asked();
  const token = await team.owner.shownOnce("/settings/integrations/token", { name: "CI" });
  const credentials = {
    nobody: {},
    device: await authorizationOf(laptop),
    otherDevice: await authorizationOf(await team.developer("Other")),
    token: { authorization: `Bearer ${token}` },
    member: { cookie: (await team.member("member")).cookie },
    developer: { cookie: laptop.visitor.cookie },
    admin: { cookie: (await team.member("admin")).cookie },
    owner: { cookie: team.owner.cookie },
  };
  const payload = JSON.stringify({ version: 1, agent: "x", items: [], redactions: {} });
  const terms = { digest: sha256(payload), endsAt: team.now() + DAY, automatic: false };
  const signature = laptop.device.key.sign(grantStatement({ ...terms, askId, incidentId: laptop.incidentId }));
  const sync = { logHead: { seq: 0, hash: "" }, since: 0, auditHead: null, delegation: true, autoGrant: false };
  const bodies = {
    "/api/v1/link": LINK,
    "/api/v1/sentry": { data: {} },
    "/api/v1/cases": { repo: "example.com/a", severity: "low", commit: "abcdef1" },
    "/api/v1/sync": { ...sync, reports: [], received: [], closed: [] },
  };
  const deviceId = (await team.row(askId)).device_id;
  const send = (route, headers, body) => {
    const [method, pattern] = route.split(" ");
    const path = pattern
      .replace("cases/:id", `cases/${laptop.incidentId}`)
      .replace("asks/:id", `asks/${askId}`)
      .replace("team/:id", `team/${laptop.visitor.member.id}`)
      .replace("devices/:id", `devices/${deviceId}`)
      .replace("assets/:name", "assets/hub.css")
      .replace(/:name.*/, "export.csv")
      .replace(/:answer.*/, "revoke")
      .replace(/:\w+/, NO_ID)
      .replace(/grant$/, `grant?${new URLSearchParams({ ...terms, signature })}`);
    const [type, usual] = bodies[path]
      ? ["application/json", JSON.stringify(bodies[path])]
      : method === "PUT"
        ? ["application/octet-stream", payload]
        : ["application/x-www-form-urlencoded", ""];
    return team.fetch(ORIGIN + path, {
      method,
      body: method === "GET" ? undefined : (body ?? usual),
      headers: { origin: ORIGIN, "content-type": type, ...headers },
    });
  };
  return { team, credentials, send };
}

const isApi = (route) => / \/(?:api|\+|metrics)/.test(route);

test("the table has every route, and /openapi.json has every route of the API", async () => {
  const team = await Team.start();
  const served = team.app.routes
    .filter(({ method }) => method !== "ALL")
    .map(({ method, path }) => `${method} ${path}`);
  expect([...new Set(served)].sort()).toEqual(ROUTES.map(([route]) => route).sort());
  const { paths, components } = await (await team.fetch(`${ORIGIN}/openapi.json`)).json();
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { responses, security = [] }]) => {
      expect(responses).toHaveProperty("401");
      for (const scheme of security.flatMap(Object.keys)) expect(components.securitySchemes).toHaveProperty(scheme);
      return `${method.toUpperCase()} ${path.replace("{id}", ":id")}`;
    }),
  );
  expect(described.sort()).toEqual([...new Set(served)].filter((route) => / \/(?:api|\+)/.test(route)).sort());
  expect(paths["/api/v1/cases"].post.requestBody.content["application/json"].schema).toMatchObject({
    required: ["repo", "severity"],
    additionalProperties: false,
  });
});

test("every route lets in only its callers, and a refusal changes nothing", async () => {
  const { team, credentials, send } = await start();
  for (const [route, allowed, status] of ROUTES) {
    const before = await team.actions();
    for (const caller of CALLERS.filter((each) => !allowed.includes(each))) {
      const response = await send(route, credentials[caller]);
      const removed = route === "POST /sign-out" && caller === "developer";
      const known = (isApi(route) ? route.startsWith("PUT") && DEVICES : MEMBERS) || [];
      const expected = known.includes(caller) && !removed ? 403 : isApi(route) || !route.startsWith("GET") ? 401 : 302;
      expect([route, caller, response.status]).toEqual([route, caller, expected]);
      if (expected === 302) expect(response.headers.get("location")).toMatch(/^\/sign-in\?/);
      if (isApi(route)) expect((await response.json()).error).toEqual(expect.any(String));
      if (isApi(route) && expected === 401) expect(response.headers.has("www-authenticate")).toBe(true);
    }
    expect(await team.actions()).toEqual(before);
    for (const caller of allowed) {
      const response = await send(route, credentials[caller]);
      await response.arrayBuffer();
      expect([status].flat(), `${route} as ${caller}`).toContain(response.status);
      if (allowed !== ANYONE && !isApi(route)) expect(response.headers.get("cache-control"), route).toBe("no-store");
    }
  }
});

test("no form can be sent from another site", async () => {
  const { team, credentials, send } = await start();
  const before = await team.actions();
  for (const [route] of ROUTES.filter(([each]) => each.startsWith("POST") && !isApi(each)))
    for (const origin of ["https://elsewhere.example", "null", ""])
      for (const type of ["application/x-www-form-urlencoded", "text/plain", "multipart/form-data"]) {
        const response = await send(route, { ...credentials.owner, origin, "content-type": type });
        expect([route, response.status, await response.text()]).toEqual([
          route,
          403,
          expect.stringContaining("another site"),
        ]);
      }
  expect(await team.actions()).toEqual(before);
});

test("an oversized body is refused, with the limit in words", async () => {
  const { credentials, send } = await start();
  for (const [route, caller, bytes, words] of [
    ["PUT /api/v1/asks/:id/grant", "device", 20_000_000, "20 MB"],
    ["POST /api/v1/sync", "device", 4 << 20, "4 MiB"],
    ["POST /api/v1/sentry", "nobody", 2 << 20, "2 MiB"],
    ["POST /api/v1/cases", "token", 16 << 10, "16 KiB"],
    ["POST /api/v1/link", "nobody", 4096, "4 KiB"],
    ["POST /sign-in", "nobody", 64 << 10, "64 KiB"],
    ["POST /settings", "owner", 64 << 10, "64 KiB"],
  ])
    for (const length of [{}, { "content-length": String(bytes + 1) }]) {
      const response = await send(route, { ...credentials[caller], ...length }, Buffer.alloc(bytes + 1, "x"));
      expect([route, response.status, await response.text()]).toEqual([route, 413, expect.stringContaining(words)]);
    }
});

test("malformed input is the caller's fault, never the hub's", async () => {
  const { team, credentials, send } = await start();
  const statuses = [];
  for (const [route, [caller]] of ROUTES.filter(([each]) => /^P/.test(each) && !/remove|sign-out/.test(each)))
    for (const type of ["application/json", "multipart/form-data; boundary=x"])
      statuses.push([route, (await send(route, { ...credentials[caller], "content-type": type }, "{")).status]);
  for (const path of [
    "/cases/%00",
    "/asks/%00",
    "/team/%00",
    "/cases/%ff",
    "/cases?page=-1",
    "/audit?from=x&actor=%00",
  ])
    statuses.push([path, (await team.owner.request(path)).status]);
  const code = await team.owner.shownOnce("/me/link-code");
  statuses.push([
    "link",
    (await team.fetch(`${ORIGIN}/api/v1/link`, json({ ...LINK, code, deviceName: "a\0" }))).status,
  ]);
  expect(statuses.filter(([, status]) => status >= 500)).toEqual([]);
});

const tally = (responses, status) => responses.filter((response) => response.status === status).length;

test("a flood of wrong passwords is cut off before the hashing, and leaves other accounts alone", async () => {
  const team = await Team.start();
  const attempt = (email) => new Visitor(ORIGIN, team.fetch).request("/sign-in", { email, password: "wrong" });
  const responses = await Promise.all(Array.from({ length: 20 }, () => attempt("owner@example.com")));
  expect([tally(responses, 401), tally(responses, 429)]).toEqual([10, 10]);
  const refused = responses.find(({ status }) => status === 429);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  expect(await refused.text()).toContain("Too many attempts");
  expect((await attempt("other@example.com")).status).toBe(401);
});

test.each([
  ["", 429],
  ["1", 401],
])("a flood of link codes is cut off by address, with DOCKET_BEHIND_PROXY=%j", async (DOCKET_BEHIND_PROXY, another) => {
  const team = await Team.start({ DOCKET_BEHIND_PROXY });
  const attempt = (from) => team.fetch(`${ORIGIN}/api/v1/link`, json(LINK, { "x-forwarded-for": from }));
  const responses = await Promise.all(Array.from({ length: 60 }, (_, index) => attempt(`claim-${index}, 192.0.2.1`)));
  expect([tally(responses, 401), tally(responses, 429)]).toEqual([30, 30]);
  expect((await attempt("192.0.2.2")).status).toBe(another);
});
