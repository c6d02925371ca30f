import { parse } from "node:querystring";
import { expect, test } from "vitest";
import { SAMPLE_REPO } from "../../core/sample/story";
import { DAY } from "../../core/words";
import { auditHash } from "../../hub/store";
import { Team } from "../support/team";

const exported = async (team, query = "") => JSON.parse(await team.owner.visit(`/audit/export.json?${query}`));
const verdict = async (team) => /The chain is [^<]*/.exec(await team.owner.visit("/audit?verify=1"))[0];

test("the trail filters by action, person, incident and day", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const emile = await team.member("admin", "Émile", "e@example.com");
  const opened = await emile.visit("/cases", {
    repo: SAMPLE_REPO,
    severity: "high",
    commit: laptop.commit.slice(0, 8),
  });
  const id = await laptop.report();
  await laptop.machine.check();
  team.skew = 3 * DAY;
  await team.ask(id);
  const actions = async (query) => (await exported(team, query)).map(({ action }) => action);
  const day = (offset) => new Date(team.now() + offset * DAY).toISOString().slice(0, 10);
  expect(await actions("action=ask.made")).toEqual(["ask.made"]);
  expect(await actions("actor=ÉMILE")).toEqual(["member.joined", "member.signed-in", "incident.opened"]);
  expect(await actions("actor=%25")).toEqual([]);
  expect(await actions(`from=${day(-1)}&to=${day(0)}`)).toEqual(["ask.made"]);
  expect(await actions(`to=${day(-2)}`)).not.toContain("ask.made");
  // Either name of a case that a machine has resolved finds its whole history.
  for (const name of [`INC-${id.slice(0, 8)}`, opened.split("/").at(-1)])
    expect([...new Set(await actions(`incident=${name}`))]).toEqual([
      "incident.opened",
      "incident.reported",
      "ask.made",
    ]);
});

test("a long trail pages, and its export can be verified without the hub", async () => {
  const team = await Team.start();
  await team.store.write(async (change) => {
    for (let count = 0; count < 2100; count++) await change.audit('=1+1,"x"', "test.entry");
  });
  const entries = await exported(team);
  expect([entries.length, entries.reduce(auditHash, "")]).toEqual([2102, (await team.store.team()).audit_hash]);
  const older = /\?([^"]*)">Older entries/.exec(await team.owner.visit("/audit"))[1];
  expect(parse(older.replaceAll("&amp;", "&")).before).toBe("2003");
  expect(await team.owner.visit("/audit?before=2003")).toMatch(/<tbody><tr><td[^>]*><div>2002</);
  const lines = (await team.owner.visit("/audit/export.csv")).trim().split("\n");
  expect([lines.length, lines[0]]).toEqual([2103, "seq,time,at,actor,action,incident_id,ask_id,detail,hash"]);
  expect(lines.at(-1)).toContain(`,"'=1+1,""x""",test.entry,`);
});

test("verifying finds an entry that was changed, removed, cut off or rewritten with its hash", async () => {
  const team = await Team.start();
  await team.member("admin");
  const { db } = team.store;
  const [entries, putBack] = [await exported(team), await team.backup()];
  const hash = auditHash(entries[2].hash, { ...entries[3], actor: "x" });
  for (const [seq, change] of [
    [2, db.updateTable("audit").set({ actor: "x" })],
    [2, db.updateTable("audit").set({ detail: "not JSON" })],
    [2, db.updateTable("audit").set({ detail: "null" })],
    [2, db.deleteFrom("audit")],
    [4, db.deleteFrom("audit")],
    [4, db.updateTable("audit").set({ actor: "x", hash })],
  ]) {
    expect(await verdict(team)).toContain("whole: 4 entries");
    await change.where("seq", "=", seq).execute();
    expect(await verdict(team)).toContain(`broken: entry ${seq} `);
    await putBack();
  }
});
