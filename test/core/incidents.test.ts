import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseSession, recordIncident } from "../../core/consent/incidents";
import { Machine } from "../../core/machine";
import { DAY } from "../../core/words";
import { scratchEnv } from "../../scripts/tools/processes";
import { makeSample } from "../../scripts/tools/sample";
import { docket, scratch, writeSession } from "../support/files";
import { Team } from "../support/team";

test("of two sessions that contributed, the one that the developer picks is the one that is sent", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const candidates = ["first", "second"].map((name) => ({
    ...writeSession(laptop.home, laptop.repo, [{ prompt: `The ${name} prompt`, reply: "Done." }]),
    ...{ confidence: "high", cycles: [1], cycleIds: [], evidence: [] },
  }));
  const about = { repo: "example.com/shop", root: laptop.repo, commit: laptop.commit, subject: "Change" };
  const author = { authorEmail: laptop.visitor.member.email, authored: true, agentInvolved: true };
  await recordIncident(laptop.device, { ...about, ...author, candidates }, { severity: "high" });
  await laptop.machine.check();
  const [id] = (await laptop.device.state()).incidents.keys();
  const askId = await team.ask(id);
  await laptop.machine.check();
  await chooseSession(laptop.device, id, 1);
  await laptop.machine.check();
  await laptop.grant(askId);
  await laptop.machine.check();
  expect((await (await team.read(askId)).text()).match(/The \w+ prompt/g)).toEqual(["The second prompt"]);
});

test.each(["linked", "unlinked"])("a session's private copy is deleted after 90 quiet days, %s", async (link) => {
  const laptop = await (await Team.start()).developer();
  await laptop.report();
  if (link === "unlinked") await laptop.machine.unlink();
  const copiesAfter = async (days) => {
    laptop.skew = days * DAY;
    await laptop.machine.prune();
    return readdirSync(join(laptop.home, "docket/kept")).length;
  };
  expect([await copiesAfter(89), await copiesAfter(91)]).toEqual([1, 0]);
});

test("a session's private copy stays while a request is open", async () => {
  const laptop = await (await Team.start()).developer();
  await laptop.asked();
  laptop.skew = 91 * DAY;
  await laptop.machine.prune();
  expect(readdirSync(join(laptop.home, "docket/kept"))).toHaveLength(1);
});

test("another editor on the machine leaves a copy whose request is open, unless that link has long been idle", async () => {
  const laptop = await (await Team.start()).developer();
  await laptop.asked();
  laptop.skew = 89 * DAY;
  await laptop.machine.check();
  const copiesAfter = async (days) => {
    laptop.skew = days * DAY;
    await new Machine({ ...laptop.machine.options, editor: "Another" }).prune();
    return readdirSync(join(laptop.home, "docket/kept")).length;
  };
  expect([await copiesAfter(91), await copiesAfter(180)]).toEqual([1, 0]);
});

test("finding no session says that it may be gone, not that a person wrote the commit", () => {
  const { stdout } = docket(["blame", "HEAD"], { cwd: makeSample(scratch()).repo, env: scratchEnv(scratch()) });
  expect(stdout).toContain("No session on this machine matches. It may have been deleted, or never have been here.");
});
