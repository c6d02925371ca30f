import { createHmac, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { SAMPLE_REPO } from "../../core/sample/story";
import { ORIGIN, Team } from "../support/team";

const SECRET = randomBytes(32).toString("hex");
const frame = (filename, lineno, in_app) => ({ filename, abs_path: filename, lineno, in_app, colno: 1, vars: null });

/** The shape of an issue alert in Sentry's integration platform. */
const alert = (event = {}, frames = [frame("app:///src/cart.js?v=2", 5, true), frame("node:events", 9, false)]) => ({
  action: "triggered",
  actor: { id: "sentry", name: "Sentry", type: "application" },
  installation: { uuid: "0" },
  data: {
    triggered_rule: "Errors",
    event: {
      event_id: randomBytes(16).toString("hex"),
      project: 42,
      level: "error",
      release: null,
      title: "TypeError: naïve total",
      exception: { values: [{ type: "TypeError", stacktrace: { frames } }] },
      ...event,
    },
  },
});

async function start() {
  const team = await Team.start();
  await team.owner.visit("/settings/integrations/sentry", { secret: SECRET, repos: `42 https://${SAMPLE_REPO}.git` });
  const post = async (payload, secret = SECRET) => {
    // Sentry's JSON escapes what is not ASCII, so only the bytes as sent carry the signature.
    const body = JSON.stringify(payload).replace("ï", "\\u00ef");
    const response = await team.fetch(`${ORIGIN}/api/v1/sentry`, {
      method: "POST",
      body,
      headers: {
        "content-type": "application/json",
        "sentry-hook-resource": "event_alert",
        "sentry-hook-signature": createHmac("sha256", secret).update(body).digest("hex"),
      },
    });
    return { status: response.status, ...(await response.json()) };
  };
  return { team, post, incidents: () => team.store.db.selectFrom("incidents").selectAll().execute() };
}

test("a Sentry alert opens a case at the app's own frame, repeats count, and a machine attributes it", async () => {
  const { team, post, incidents } = await start();
  const laptop = await team.developer();
  const first = alert();
  expect([(await post(first, "another")).status, await incidents()]).toEqual([401, []]);
  const { id } = await post(first);
  expect((await post(first)).ignored).toContain("already counted");
  await post(alert({ level: "fatal" }));
  expect(await team.owner.visit("/cases")).toContain("Waiting for a machine");
  await laptop.machine.check();
  await laptop.machine.check();
  expect(await incidents()).toMatchObject([{ commit_hash: laptop.commit, times_seen: 2, severity: 3 }]);
  expect(await team.owner.visit(`/cases/${id}`)).toContain("Ask for the transcript");
  expect(await team.owner.visit("/audit/export.json")).not.toContain("TypeError");
});

test("what cannot become a case is acknowledged, and the audit trail says why", async () => {
  const { team, post, incidents } = await start();
  for (const payload of [
    alert({ project: 7 }),
    alert({ exception: null }),
    alert({}, [frame("<anonymous>", 3, true)]),
    { action: "created", data: { installation: { uuid: "0" } } },
  ])
    expect(await post(payload)).toEqual({ status: 200, ignored: expect.any(String) });
  expect(await incidents()).toEqual([]);
  expect(await team.owner.visit("/audit?action=alert.ignored")).toContain("No repo is set for Sentry project 7");
});

test("a project is added without the secret, and a release that names a commit is kept", async () => {
  const { team, post, incidents } = await start();
  const page = await team.owner.visit("/settings/integrations");
  expect([page.includes(`42 ${SAMPLE_REPO}</textarea>`), page.includes(SECRET)]).toEqual([true, false]);
  await team.owner.visit("/settings/integrations/sentry", { secret: "", repos: "7 example.com/api" });
  await post({ data: { error: alert({ project: 7, release: `api@${"a".repeat(40)}` }).data.event } });
  expect(await incidents()).toMatchObject([{ repo: "example.com/api", commit_hash: "a".repeat(40), line: 5 }]);
});

test("a token opens cases by API, until it is removed", async () => {
  const team = await Team.start();
  const token = await team.owner.shownOnce("/settings/integrations/token", { name: "CI" });
  const open = async (more) => {
    const response = await team.fetch(`${ORIGIN}/api/v1/cases`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ repo: "git@example.com:acme/shop.git", severity: "high", ...more }),
    });
    return { status: response.status, ...(await response.json()) };
  };
  const first = await open({ commit: "ABCDEF1" });
  expect(first).toEqual({ status: 200, id: first.id, url: `${ORIGIN}/cases/${first.id}`, timesSeen: 1 });
  expect(await open({ commit: "abcdef1" })).toEqual({ ...first, timesSeen: 2 });
  expect((await open({ file: "src/a.js", line: 3 })).status).toBe(200);
  for (const bad of [{}, { file: "a.js" }, { commit: "main" }, { commit: "abcdef1", developer: "a" }, { repo: "shop" }])
    expect(await open(bad)).toEqual({ status: 400, error: expect.any(String) });
  await team.owner.visit(/[\w/]+\/remove/.exec(await team.owner.visit("/settings/integrations"))[0], {});
  expect((await open({ commit: "abcdef1" })).status).toBe(401);
});
