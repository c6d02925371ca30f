import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { claudeRecords } from "../../core/sample/claude-records";
import { DAY, MINUTE } from "../../core/words";
import { startAnnouncer } from "../../extension/announcer";
import { reportIncident } from "../../extension/commands/incidents";
import { linkToHub, unlink } from "../../extension/commands/link";
import { Desk } from "../../extension/desk";
import { Reviewer } from "../../extension/inbox/reviewer";
import { PeryxConnection } from "../../extension/policy/connection";
import { startPoller } from "../../extension/poller";
import { syncEnabled } from "../../extension/settings";
import { gitIn } from "../support/files";
import { ORIGIN, Team } from "../support/team";

/** What the stand-in editor has shown, and how its user answers. */
const user = vi.hoisted(() => ({ shown: [], type: undefined, pick: undefined }));

vi.mock("vscode", () => {
  const never = () => ({ dispose: () => undefined });
  return {
    EventEmitter: class {
      listeners = new Set();
      event = (listener) => {
        this.listeners.add(listener);
        return { dispose: () => this.listeners.delete(listener) };
      };
      fire(value) {
        for (const listener of this.listeners) listener(value);
      }
    },
    Disposable: { from: (...all) => ({ dispose: () => all.map((each) => each.dispose()) }) },
    ProgressLocation: {},
    env: { appName: "Test" },
    workspace: { isTrusted: true, getConfiguration: () => ({ get: () => true }), onDidChangeConfiguration: never },
    window: {
      showInformationMessage: async (message) => void user.shown.push(message),
      showInputBox: async () => user.type(),
      showQuickPick: async (items) => user.pick(items),
      withProgress: (_, task) => task({}),
      onDidChangeWindowState: never,
    },
  };
});

beforeEach(() => {
  Object.assign(user, { shown: [], pick: (items) => items[0] });
  return () => vi.useRealTimers();
});

const noWork = () => ({ dispose: () => undefined });

async function start() {
  const team = await Team.start();
  const laptop = await team.developer();
  const desk = new Desk(laptop.machine.options);
  await desk.refresh();
  return { team, laptop, desk };
}

async function reviewing() {
  const { laptop, desk } = await start();
  const askId = await laptop.asked();
  const { session, digest, ticked } = await laptop.approval(askId);
  const page = {};
  const open = async () => {
    const reviewer = new Reviewer(desk, (review) => Object.assign(page, { review }));
    reviewer.follow({ askId, session });
    await expect.poll(() => page.review.phase).toBe("ready");
    return reviewer;
  };
  return { laptop, session, digest, ticked, page, open };
}

/** A poller on timers that the test moves. */
function polling(desk) {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "setTimeout", "clearTimeout"] });
  const poller = startPoller(desk);
  onTestFinished(() => poller.dispose());
}

test("redacting does not tick a cycle that was recorded after the request was opened", async () => {
  const { session, digest, ticked, page, open } = await reviewing();
  const reviewer = await open();
  const later = [...claudeRecords(session.id, "/shop", [{ prompt: "A private aside", reply: "Yes" }], Date.now())];
  writeFileSync(session.file, readFileSync(session.file, "utf8") + later.join(""));
  await reviewer.mark(digest, ["staging"]);
  expect(page.review.preview.rows).toHaveLength(ticked.length + 1);
  expect(page.review.unticked).toEqual([page.review.preview.rows.at(-1).id]);
});

test("an untick that crosses with the start of a new preview is kept", async () => {
  const { digest, ticked, page, open } = await reviewing();
  const reviewer = await open();
  await Promise.all([reviewer.reload(), reviewer.tick(digest, { ticked: ticked.slice(1), unticked: [ticked[0]] })]);
  expect(page.review.unticked).toEqual([ticked[0]]);
});

test("a row that started unticked stays so when another window ticks it", async () => {
  const { laptop, session, ticked, page, open } = await reviewing();
  const save = (ticks) => laptop.window().drafts.update(session, () => ({ ticks }));
  await save({ ticked: ticked.slice(1), unticked: [ticked[0]] });
  const reviewer = await open();
  await save({ ticked, unticked: [] });
  await reviewer.reload();
  expect(page.review.unticked).toEqual([ticked[0]]);
});

test("an incident is said to be on the hub only when the hub has it", async () => {
  const { laptop, desk } = await start();
  await reportIncident(desk, noWork);
  laptop.goOffline();
  await reportIncident(desk, noWork);
  expect(user.shown).toEqual([expect.stringContaining("is on the hub"), expect.stringContaining("is recorded here")]);
  await laptop.device.record(() => [{ type: "unlinked" }]);
  await expect(reportIncident(desk, noWork)).rejects.toThrow("removed from the team");
});

test("a link that another window made while the questions were open is not replaced", async () => {
  const { laptop, desk } = await start();
  await laptop.machine.unlink();
  await expect(unlink(desk)).rejects.toThrow("not linked");
  const answers = [ORIGIN, "code"];
  user.type = () => answers.shift();
  user.pick = (items) => laptop.link().then(() => items[0]);
  await expect(linkToHub(desk)).rejects.toThrow("already linked");
});

test("a request that Docket had to close is announced", async () => {
  const { laptop, desk } = await start();
  const askId = await laptop.asked();
  laptop.network = async (_url, _init, forward) => {
    const reply = await (await forward()).json();
    laptop.goOnline();
    return Response.json({ ...reply, asks: reply.asks.map((ask) => ({ ...ask, state: "granted" })) });
  };
  startAnnouncer(desk);
  await desk.check();
  await expect.poll(() => user.shown).toEqual([expect.stringContaining("The hub claimed a grant")]);
  expect(await laptop.status(askId)).toBe("revoked");
});

test("a request gets one reminder before it lapses", async () => {
  const { team, laptop, desk } = await start();
  team.skew = -2.5 * DAY;
  await laptop.asked();
  team.skew = 0;
  startAnnouncer(desk);
  await Promise.all([desk.refresh(), desk.refresh()]);
  await expect.poll(() => user.shown).toEqual([expect.stringContaining("lapses on")]);
});

test("the hub is asked five minutes after the last check, and no sooner", async () => {
  const { laptop, desk } = await start();
  await laptop.machine.check();
  const check = vi.spyOn(desk, "check").mockReturnValue(new Promise(() => undefined));
  polling(desk);
  await desk.refresh();
  vi.advanceTimersByTime(4.5 * MINUTE);
  expect(check).not.toHaveBeenCalled();
  vi.advanceTimersByTime(0.6 * MINUTE);
  expect(check).toHaveBeenCalledOnce();
});

test("a window that leaves the checks to another still notices a revert in its own repo", async () => {
  const { laptop, desk } = await start();
  laptop.skew = -5000;
  await laptop.link();
  gitIn(laptop.repo)("revert", "--no-edit", "HEAD");
  await desk.refresh();
  // No change reaches the poller, so no check of its own falls due.
  polling(desk);
  const checked = new Promise((resolve) => vi.spyOn(desk, "check").mockImplementation(async () => resolve()));
  vi.advanceTimersByTime(5 * MINUTE);
  await checked;
  expect((await laptop.device.state()).incidents.size).toBe(1);
});

test("records that could not be read once are tried again", async () => {
  const { laptop } = await start();
  const desk = new Desk(laptop.machine.options);
  vi.spyOn(laptop.keychain, "get").mockReturnValueOnce(undefined);
  await desk.refresh();
  expect(desk.snapshot.kind).toBe("broken");
  polling(desk);
  const changed = new Promise((resolve) => desk.onChange(resolve));
  vi.advanceTimersByTime(5 * MINUTE);
  await changed;
  expect(desk.snapshot.kind).toBe("linked");
});

test("a window does not file one Peryx's records under another", async () => {
  const kept = new Map();
  const secrets = { get: async (name) => kept.get(name), store: async (name, value) => kept.set(name, value) };
  const fetch = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ decisions: [] }));
  onTestFinished(() => fetch.mockRestore());
  const [first, second] = [new PeryxConnection(secrets), new PeryxConnection(secrets)];
  await first.add("https://old.invalid/", { user: "a", secret: "b" });
  await second.source();
  await second.fetch({});
  await first.add("https://new.invalid/", { user: "c", secret: "d" });
  await first.fetch({});
  await expect(second.fetch({})).rejects.toThrow("different Peryx");
  expect(fetch.mock.calls.map(([url]) => new URL(url).host)).toEqual(["old.invalid", "new.invalid"]);
});

test.each([
  ["0", false],
  [" Off ", false],
  ["1", true],
])("with REPOOPS_CONFIG_SYNC_ENABLED=%j, sync being on is %s", (value, on) => {
  vi.stubEnv("REPOOPS_CONFIG_SYNC_ENABLED", value);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(syncEnabled()).toBe(on);
});

test("a poller that is disposed during a check starts no other", async () => {
  const { desk } = await start();
  const check = vi.spyOn(desk, "check").mockResolvedValue();
  const pruned = new Promise((resolve) => vi.spyOn(desk.machine, "prune").mockImplementation(async () => resolve()));
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "setTimeout", "clearTimeout"] });
  const poller = startPoller(desk);
  await desk.refresh();
  vi.advanceTimersByTime(MINUTE);
  poller.dispose();
  await pruned;
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  expect([check.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});

test("old private copies are deleted on an unlinked machine, which makes no checks", async () => {
  const { laptop, desk } = await start();
  await laptop.report();
  await laptop.machine.unlink();
  await desk.refresh();
  laptop.skew = 91 * DAY;
  const prune = vi.spyOn(desk.machine, "prune");
  polling(desk);
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  await Promise.all(prune.mock.results.map(({ value }) => value));
  expect(readdirSync(join(laptop.home, "docket/kept"))).toEqual([]);
});
