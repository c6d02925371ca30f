import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { ORIGIN, Team } from "../support/team";

test("the log names routes, and holds no token, typed text or transcript text, even of a failure", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const link = await team.owner.shownOnce("/invitations", { email: "ada@example.com", role: "member" });
  await team.owner.visit(link);
  const askId = await laptop.granted();
  await team.read(askId);
  await sql`drop table copies`.execute(team.store.db);
  expect((await team.read(askId)).status).toBe(500);
  expect(team.logs.map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ method: "GET", route: "/join/:token", status: 200 }),
      expect.objectContaining({ msg: "request failed", route: "/asks/:id/transcript" }),
    ]),
  );
  const log = team.logs.join("");
  expect(log).not.toMatch(/cart|discount|What happened|example\.com|Bearer|signature/i);
  for (const secret of [link.split("/").at(-1), team.owner.cookie.split("=")[1], askId])
    expect(log).not.toContain(secret);
});

test("metrics need their token, and count requests by route and asks by state", async () => {
  const token = randomBytes(16).toString("hex");
  const team = await Team.start({ DOCKET_METRICS_TOKEN: token });
  await (await team.developer()).asked();
  await team.owner.request("/no-such-page");
  const metrics = await (
    await team.fetch(`${ORIGIN}/metrics`, { headers: { authorization: `Bearer ${token}` } })
  ).text();
  for (const line of [
    'docket_http_requests_total{method="POST",route="/cases/:id/asks",status="303"} 1',
    'docket_open_asks{state="waiting"} 1',
    'docket_open_asks{state="granted"} 0',
    "docket_webhooks_queued 0",
  ])
    expect(metrics.split("\n")).toContain(line);
  expect(metrics).not.toContain("no-such-page");
});

test("with no token set there are no metrics, and health follows the database", async () => {
  const team = await Team.start();
  const status = async (path) => (await team.fetch(ORIGIN + path, { headers: { authorization: "Bearer x" } })).status;
  expect([await status("/metrics"), await status("/healthz")]).toEqual([401, 200]);
  await sql`drop table team`.execute(team.store.db);
  expect(await status("/healthz")).toBe(503);
});

test("an idle poll only reads, with or without a live grant", async () => {
  const team = await Team.start();
  const laptops = [await team.developer(), await team.developer("Other")];
  await laptops[0].granted();
  for (const laptop of [...laptops, ...laptops]) await laptop.machine.check();
  const write = vi.spyOn(team.store, "write");
  const query = vi.spyOn(team.store.db.getExecutor(), "executeQuery");
  for (const laptop of laptops) await laptop.machine.check();
  expect(write).not.toHaveBeenCalled();
  expect([...new Set(query.mock.calls.map(([{ sql }]) => sql.replace(/^\/\*.*?\*\/ /, "").split(" ")[0]))]).toEqual([
    "select",
  ]);
});

test("polls go on while another instance adds a column", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const askId = await laptop.asked();
  for (const table of ["devices", "team", "members"])
    await sql`alter table ${sql.table(table)} add column later text`.execute(team.store.db);
  await laptop.grant(askId);
  await laptop.machine.check();
  expect(await laptop.status(askId)).toBe("granted");
});
