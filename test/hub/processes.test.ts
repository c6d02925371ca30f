import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../core/protocol/ids";
import { grantStatement } from "../../core/protocol/signatures";
import { DAY } from "../../core/words";
import { verifyAudit } from "../../hub/domain/audit-trail";
import { startHubProcess } from "../../scripts/tools/processes";
import { Visitor } from "../../scripts/tools/visitor";
import { docket, scratch } from "../support/files";
import { hubEnv, Team } from "../support/team";

async function startOn({ data, env }) {
  const hub = await startHubProcess(data, { ...process.env, ...env });
  onTestFinished(() => hub.stop());
  return hub;
}

/** Two hub processes on the database of a team. `as` is a member's browser on one of them. */
async function start() {
  const team = await Team.start();
  const laptop = await team.developer();
  const hubs = await Promise.all([startOn(team), startOn(team)]);
  const as = ({ cookie }, { url }) => Object.assign(new Visitor(url), { cookie });
  let authorization;
  laptop.network = (_url, init, forward) => {
    authorization = new Headers(init.headers).get("authorization");
    return forward();
  };
  const incidentId = await laptop.report();

  /** A signed grant whose start has been sent, to a hub that has begun to handle it. */
  async function upload({ url }, askId, size = 100) {
    const items = [{ kind: "cycle", prompt: "x".repeat(size), steps: [] }];
    const body = JSON.stringify({ version: 1, agent: "x", items, redactions: {} });
    const terms = { digest: sha256(body), endsAt: team.now() + DAY, automatic: false };
    const signature = laptop.device.key.sign(grantStatement({ ...terms, askId, incidentId }));
    const put = request(`${url}/api/v1/asks/${askId}/grant?${new URLSearchParams({ ...terms, signature })}`, {
      method: "PUT",
      headers: { authorization, expect: "100-continue", "content-length": body.length },
    });
    const status = new Promise((resolve) =>
      put.on("response", (response) => resolve(response.resume().statusCode)).on("error", () => resolve("cut")),
    );
    await once(put, "continue");
    put.write(body.slice(0, 50));
    const finish = () => {
      put.end(body.slice(50));
      return status;
    };
    return { body, status, finish };
  }
  return { team, laptop, hubs, as, incidentId, upload };
}

const expectWholeChain = async (team) =>
  expect(await verifyAudit(team.store.db)).toEqual({ entries: (await team.store.team()).audit_seq });

test("on two instances, 100 simultaneous asks make one, and the audit chain stays whole", async () => {
  const { team, hubs, as, incidentId } = await start();
  const many = (path, form) =>
    Promise.all(
      Array.from(
        { length: 100 },
        async (_, index) => (await as(team.owner, hubs[index % 2]).request(path, form)).status,
      ),
    );
  const [asks, cases] = await Promise.all([
    many(`/cases/${incidentId}/asks`, { reason: "Why?" }),
    many("/cases", { repo: "example.com/a", severity: "low", commit: "abcdef1" }),
  ]);
  expect([asks.sort(), cases]).toEqual([[303, ...Array(99).fill(409)], Array(100).fill(303)]);
  expect(await team.store.db.selectFrom("asks").select("id").execute()).toHaveLength(1);
  expect(await team.store.db.selectFrom("incidents").select("times_seen").execute()).toContainEqual({
    times_seen: 100,
  });
  await expectWholeChain(team);
});

test("a grant on one instance against a revoke on the other ends revoked, in either order", async () => {
  const { team, laptop, hubs, as, incidentId, upload } = await start();
  for (let round = 0; round < 12; round++) {
    const askId = await team.ask(incidentId);
    const { finish } = await upload(hubs[round % 2], askId);
    const revoke = () => as(laptop.visitor, hubs[1 - (round % 2)]).visit(`/me/asks/${askId}/revoke`, {});
    if (round === 0) await finish().then(revoke);
    else if (round === 1) await revoke().then(finish);
    else await Promise.all([revoke(), finish()]);
    expect((await team.row(askId)).state).toBe("revoked");
    for (const hub of hubs) expect((await team.read(askId, as(team.owner, hub))).status).toBe(410);
  }
  expect(await team.store.db.selectFrom("copies").select("ask_id").execute()).toEqual([]);
  await expectWholeChain(team);
});

test("a hub killed mid-upload keeps what it acknowledged, and nothing of the rest", async () => {
  const { team, hubs, as, incidentId, upload } = await start();
  const acknowledged = await team.ask(incidentId);
  const first = await upload(hubs[0], acknowledged, 2e6);
  expect(await first.finish()).toBe(200);
  const interrupted = await team.ask(incidentId);
  const second = await upload(hubs[0], interrupted, 2e6);
  await hubs[0].stop("SIGKILL");
  expect([await second.status, (await team.row(interrupted)).state]).toEqual(["cut", "waiting"]);
  expect(await (await upload(hubs[1], interrupted, 2e6)).finish()).toBe(200);
  await hubs[1].stop("SIGKILL");
  const reader = as(team.owner, await startOn(team));
  for (const askId of [acknowledged, interrupted])
    expect(sha256(await (await team.read(askId, reader)).text())).toBe(sha256(first.body));
  await expectWholeChain(team);
});

test("a hub that is told to stop finishes the upload under way, and refuses an oversized one before its end", async () => {
  const { team, hubs, incidentId, upload } = await start();
  const askId = await team.ask(incidentId);
  expect(await (await upload(hubs[1], askId, 20e6)).status).toBe(413);
  const { finish } = await upload(hubs[0], askId);
  const stopped = hubs[0].stop("SIGTERM");
  await expect.poll(hubs[0].output, { timeout: 30_000 }).toContain('"stopping"');
  await expect(fetch(`${hubs[0].url}/healthz`)).rejects.toThrow();
  expect(await finish()).toBe(200);
  await stopped;
  expect([hubs[0].child.exitCode, (await team.row(askId)).state]).toEqual([0, "granted"]);
});

test.each([
  [{ DOCKET_LOG_LEVEL: "loud" }, "must be one of"],
  [{ DOCKET_PUBLIC_URL: "http://docket.example.com" }, "https://"],
  [{ DOCKET_RETAINED_DECISIONS: "-1" }, "whole number"],
  [{ DOCKET_RETAINED_DECISIONS: "50,000" }, "whole number"],
  [{ DOCKET_MASTER_KEY: "short" }, "32 bytes"],
  [{ DOCKET_OIDC_CLIENT_ID: "docket" }, "needs both"],
])("a hub with %j does not start, and says why", (env, why) => {
  const result = docket(["hub", "--port", "0", "--data", scratch()], {
    env: { ...process.env, ...env },
    timeout: 60_000,
  });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(why) });
});

test("a hub takes no host for loopback that only starts like it", () => {
  expect(docket(["hub", "--host", "localhost.invalid", "--data", scratch()])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Off loopback"),
  });
});

test("a new hub gets its first owner from the printed link, and its operator can reset a password", async () => {
  const place = { data: scratch(), env: await hubEnv() };
  const [first, second] = [await startOn(place), await startOn(place)];
  const form = { team: "Shop", name: "Ada", email: "ada@example.com", password: randomBytes(12).toString("hex") };
  const ada = new Visitor(first.url);
  await ada.visit(first.ownerLink, form);
  expect(await ada.visit("/settings")).toContain('value="Shop"');
  await expect(new Visitor(second.url).visit(second.ownerLink)).rejects.toThrow("has been used");
  const { stdout } = docket(["hub", "reset-password", form.email, "--data", place.data], {
    env: { ...process.env, ...place.env, DOCKET_PUBLIC_URL: second.url },
  });
  expect(await new Visitor(second.url).visit(stdout.trim())).toContain("Set a new password");
});
