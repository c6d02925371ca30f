import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { chooseSession } from "../../core/consent/incidents";
import { SAMPLE_REPO } from "../../core/sample/story";
import { gitIn, scratch } from "../support/files";
import { Team } from "../support/team";

const facts = (html) => [...html.matchAll(/<dd>(.*?)<\/dd>/g)].map(([, fact]) => fact.replace(/<.*?>/g, ""));

/** A colleague with a clone of the same repo, and none of its sessions. */
async function colleagueOf(team, laptop) {
  const repo = scratch();
  gitIn(repo)("clone", "-q", laptop.repo, ".");
  gitIn(repo)("remote", "set-url", "origin", "git@git.example.com:Sample/Shop.git");
  return team.developer("Colleague", { sample: { repo, commit: laptop.commit } });
}

test("an incident shows six things, and the queue shows whether an ask has reached a machine", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const id = await laptop.report();
  await laptop.report();
  const page = await team.owner.visit(`/cases/${id}`);
  expect(facts(page)).toEqual(["high", SAMPLE_REPO, "Yes", "Developer", "high", "2"]);
  expect(page).not.toMatch(new RegExp(`${laptop.commit.slice(0, 7)}|discount|cart|raw-fidelity`, "i"));
  await team.ask(id);
  expect(await team.owner.visit("/cases")).toContain("not yet on their machine");
  await laptop.machine.check();
  expect(await team.owner.visit("/cases")).toContain(">on their machine");
});

test("the page says why no ask is offered, and the form's address refuses too", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const refused = async (id, why) => {
    const page = await team.owner.visit(`/cases/${id}`);
    expect([page.includes(why), page.includes("Ask for the transcript")]).toEqual([true, false]);
    await expect(team.ask(id)).rejects.toThrow(why);
  };
  await refused(await laptop.report("medium"), "severity floor");
  await refused(await laptop.report("high", "HEAD~1"), "No agent session");
  gitIn(laptop.repo)("commit", "--allow-empty", "-m", "Other", "--author", "Stranger <stranger@example.com>");
  await refused(await laptop.report("high", "HEAD"), "Nobody is attributed");
  await refused(
    (await team.owner.visit("/cases", { repo: "example.com/other", severity: "high", commit: "abcdef1" }))
      .split("/")
      .at(-1),
    "No machine has attributed",
  );
});

test("an ask cannot name a person, and only one waits", async () => {
  const team = await Team.start();
  const [laptop, other] = [await team.developer(), await team.developer("Other")];
  const id = await laptop.report();
  const replies = await Promise.all(
    Array.from({ length: 20 }, () =>
      team.owner.request(`/cases/${id}/asks`, { reason: "Why?", member_id: other.visitor.member.id }),
    ),
  );
  expect(replies.filter(({ status }) => status === 303)).toHaveLength(1);
  expect(await team.store.db.selectFrom("asks").select("member_id").execute()).toEqual([
    { member_id: laptop.visitor.member.id },
  ]);
});

test("a colleague's attribution is flagged, and the author's machine outranks it and gets the ask", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  gitIn(laptop.repo)("commit", "--amend", "-m", "Discounts\n\nCo-Authored-By: Claude <noreply@anthropic.com>");
  laptop.commit = gitIn(laptop.repo)("rev-parse", "HEAD");
  const colleague = await colleagueOf(team, laptop);
  const id = await colleague.report();
  expect(await team.owner.visit(`/cases/${id}`)).toMatch(/colleague.{1,6}s machine \(Colleague/);
  const askId = await team.ask(id);
  await colleague.machine.check();
  await laptop.machine.check();
  await colleague.report();
  const page = await team.owner.visit(`/cases/${id}`);
  expect([facts(page).slice(3), /colleague.{1,6}s machine/.test(page)]).toEqual([["Developer", "high", "2"], false]);
  expect([await laptop.status(askId), await colleague.status(askId)]).toEqual(["waiting", undefined]);
});

test("cases opened by a short hash and by a line become the one incident of their commit", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const repo = `https://${SAMPLE_REPO}.git`;
  const byHash = await team.owner.visit("/cases", {
    repo,
    severity: "high",
    commit: laptop.commit.slice(0, 8).toUpperCase(),
  });
  const byLine = await team.owner.visit("/cases", {
    repo,
    severity: "critical",
    file: "/srv/app/src/cart.js",
    line: 5,
  });
  expect(await team.owner.visit("/cases")).toContain("Waiting for a machine");
  await laptop.machine.check();
  await laptop.machine.check();
  for (const path of [byHash, byLine])
    expect(facts(await team.owner.visit(path))).toEqual(["critical", SAMPLE_REPO, "Yes", "Developer", "high", "2"]);
});

test("a revert of one's own commit is noticed once", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  await new Promise((resolve) => setTimeout(resolve, 1100));
  gitIn(laptop.repo)("revert", "--no-edit", "HEAD");
  await laptop.machine.check();
  await laptop.window().check();
  expect(
    await team.store.db.selectFrom("incidents").select(["commit_hash", "times_seen", "confidence"]).execute(),
  ).toEqual([{ commit_hash: laptop.commit, times_seen: 1, confidence: "high" }]);
});

test("disputing an attribution withdraws the waiting ask", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const askId = await laptop.asked();
  await chooseSession(laptop.device, laptop.incidentId, null);
  await laptop.machine.check();
  expect(await laptop.status(askId)).toBe("withdrawn");
  await laptop.report();
  await expect(team.ask(laptop.incidentId)).rejects.toThrow("No agent session");
});

test("a session that its agent has deleted is granted from the private copy, and said to be gone without one", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const askId = await laptop.asked();
  rmSync(laptop.session);
  expect((await laptop.approval(askId)).ticked).toHaveLength(6);
  rmSync(`${laptop.home}/docket/kept`, { recursive: true });
  await expect(laptop.approval(askId)).rejects.toThrow("no longer on this machine");
  expect(await laptop.status(askId)).toBe("waiting");
});

test("the queue filters, sorts and pages", async () => {
  const team = await Team.start();
  const open = (number, severity, repo = "example.com/a") =>
    team.owner.visit("/cases", { repo, severity, commit: String(number).padStart(7, "0") });
  const listed = async (query) =>
    [...(await team.owner.visit(`/cases?${query}`)).matchAll(/href="(\/cases\/[0-9a-f]{24})"/g)].map(
      ([, path]) => path,
    );
  const critical = await open(0, "critical", "example.com/b");
  const repeated = await open(1, "high").then(() => open(1, "low"));
  for (let number = 2; number < 55; number++) await open(number, "low");
  expect([(await listed("")).length, (await listed("page=2")).length]).toEqual([50, 5]);
  expect((await listed("sort=severity"))[0]).toBe(critical);
  expect((await listed("sort=seen"))[0]).toBe(repeated);
  expect(await listed("severity=high&transcript=none")).toEqual([repeated, critical]);
  expect(await listed("repo=https://Example.com/b.git")).toEqual([critical]);
  expect(await listed("transcript=waiting")).toEqual([]);
});
