import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { setSwitch } from "../../core/consent/decisions";
import { Drafts } from "../../core/consent/drafts";
import { claudeRecords } from "../../core/sample/claude-records";
import { HOUR } from "../../core/words";
import { Work } from "../../core/work/work";
import { answer } from "../../extension/inbox/requests";
import { Reviewer } from "../../extension/inbox/reviewer";
import { gitIn } from "../support/files";
import { Team } from "../support/team";

const errors = vi.hoisted(() => []);
vi.mock("vscode", () => ({ window: { showErrorMessage: (message) => errors.push(message) } }));
beforeEach(() => void errors.splice(0));

/** A waiting request, and a way to open it in any number of windows. */
async function start() {
  const team = await Team.start();
  const laptop = await team.developer();
  const askId = await laptop.asked();
  const { session, endsAt } = await laptop.approval(askId);
  const open = async (id = askId) => {
    const machine = laptop.window();
    const desk = { machine, snapshot: await machine.snapshot(), decided: () => machine.check() };
    let review;
    let unticked;
    const reviewer = new Reviewer(desk, (posted) => {
      review = posted;
      unticked = new Set(posted.unticked);
    });
    reviewer.follow({ askId: id, session });
    await expect.poll(() => review.phase).toBe("ready");
    const send = (request) => answer(desk, reviewer, { digest: review.preview.digest, ...request });
    const ticked = () => review.preview.rows.map((row) => row.id).filter((each) => !unticked.has(each));
    return {
      send,
      rows: () => review.preview.rows,
      unticked: () => review.preview.rows.filter((row) => unticked.has(row.id)).map(({ number }) => number),
      tick(number, on) {
        unticked[on ? "delete" : "add"](review.preview.rows[number - 1].id);
        return send({ type: "ticks", ticked: ticked(), unticked: [...unticked] });
      },
      grant: () => send({ type: "grant", askId: id, ticked: ticked(), toolOutput: false, endsAt }),
    };
  };
  const record = (prompt, reply = "Yes") =>
    appendFileSync(session.file, [...claudeRecords(session.id, "/shop", [{ prompt, reply }], Date.now())].join(""));
  return { team, laptop, askId, session, open, record };
}

/** Holds up the next call of a worker's method, as a worker that is busy or starting does. */
function holdUp(laptop, method) {
  const original = laptop.work[method].bind(laptop.work);
  return new Promise((reached) =>
    vi.spyOn(laptop.work, method).mockImplementationOnce(async (...args) => {
      await new Promise((release) => reached(release));
      return original(...args);
    }),
  );
}

const uploaded = (laptop) => laptop.sent.some((request) => request.includes("/grant"));

test("a tick in one window does not undo an untick made in another", async () => {
  const { open } = await start();
  const [first, second] = [await open(), await open()];
  await first.tick(2, false);
  await second.tick(3, false);
  await second.tick(3, true);
  expect((await open()).unticked()).toEqual([2]);
  await first.tick(2, true);
  expect((await open()).unticked()).toEqual([]);
});

test("a window does not grant a cycle that was unticked in another since it opened", async () => {
  const { laptop, askId, open } = await start();
  const [first, second] = [await open(), await open()];
  await first.tick(2, false);
  await second.grant();
  expect([uploaded(laptop), second.unticked()]).toEqual([false, [2]]);
  expect(errors).toEqual([expect.stringContaining("Nothing was shared")]);
  await second.tick(2, true);
  await second.grant();
  expect(await laptop.status(askId)).toBe("granted");
});

test("a grant does not forget the untick of a cycle that its preview lacks", async () => {
  const { team, laptop, open, record } = await start();
  const early = await open();
  record("A private aside");
  await (await open()).tick(7, false);
  await early.grant();
  const next = await team.ask(laptop.incidentId);
  await laptop.machine.check();
  expect((await open(next)).unticked()).toEqual([7]);
});

test("a cycle that arrived unticked is still so when the request is opened again", async () => {
  const { open, record } = await start();
  const page = await open();
  record("A private aside");
  await page.send({ type: "mark", text: "staging" });
  expect([page.unticked(), (await open()).unticked()]).toEqual([[7], [7]]);
});

test.each([
  ["an untick", (page) => page.tick(2, false)],
  ["a redaction", (page) => page.send({ type: "mark", text: "staging" })],
])("%s made while the grant is being prepared stops it", async (_name, change) => {
  const { laptop, open } = await start();
  const page = await open();
  const freezing = holdUp(laptop, "freeze");
  const granting = page.grant();
  const release = await freezing;
  await change(page);
  release();
  await granting;
  expect([uploaded(laptop), errors.length]).toEqual([false, 1]);
});

test('Grant does not overtake "Redact that text"', async () => {
  const { laptop, open } = await start();
  const page = await open();
  const { number, repeats } = page.rows().find((row) => row.repeats.length);
  const finding = holdUp(laptop, "repeatedPassages");
  const marking = page.send({ type: "markRepeat", number, from: repeats[0].from });
  const release = await finding;
  await page.grant();
  release();
  await marking;
  expect([uploaded(laptop), errors.length]).toEqual([false, 1]);
  expect(page.rows()[number - 1].plain.redactions.marked).toBeGreaterThan(0);
});

test('"Redact that text" stops a grant behind which it waits for the worker', async () => {
  const { laptop, open } = await start();
  const page = await open();
  const { number, repeats } = page.rows().find((row) => row.repeats.length);
  const [freezing, finding] = [holdUp(laptop, "freeze"), holdUp(laptop, "repeatedPassages")];
  const granting = page.grant();
  const freeze = await freezing;
  const marking = page.send({ type: "markRepeat", number, from: repeats[0].from });
  const find = await finding;
  freeze();
  await granting;
  find();
  await marking;
  expect([uploaded(laptop), errors.length]).toEqual([false, 1]);
});

test.each([1, 2])("an untick that arrives during the grant's read %i of the draft stops it", async (nth) => {
  const { laptop, open } = await start();
  const page = await open();
  const { read } = Drafts.prototype;
  let reads = 0;
  const spy = vi.spyOn(Drafts.prototype, "read").mockImplementation(async function (session) {
    const draft = await read.call(this, session);
    if (++reads === nth) await page.tick(2, false);
    return draft;
  });
  onTestFinished(() => spy.mockRestore());
  await page.grant();
  expect([uploaded(laptop), errors.length]).toEqual([false, 1]);
});

test.each(["Heron buys Egret, says [REDACTED:em", "ail-1] about Heron buys Egret", "Heron buys Egret, says ["])(
  "a selection that cuts a placeholder is redacted all the same: %s",
  async (text) => {
    const { open, record } = await start();
    record("Heron buys Egret, says dana@heron-corp.io", "Ask dana@heron-corp.io about Heron buys Egret");
    const page = await open();
    await page.send({ type: "mark", text });
    expect(page.rows().at(-1).plain.redactions.marked).toBe(1);
  },
);

test("an auto-grant does not write over an untick", async () => {
  const { team, laptop, open } = await start();
  const page = await open();
  await setSwitch(laptop.device, "auto-grant", true);
  team.skew += 1000;
  gitIn(laptop.repo)("commit", "--amend", "-m", "Another");
  const spool = laptop.device.spool.bind(laptop.device);
  laptop.device.spool = (...args) => page.tick(2, false).then(() => spool(...args));
  await laptop.report("critical", "HEAD");
  expect((await open()).unticked()).toEqual([2]);
});

test("a preview that is made again is not taken for the one seen if only a note was added", async () => {
  const { laptop, askId, session } = await start();
  const approval = await laptop.approval(askId);
  const interruption = { type: "user", uuid: "late", message: { content: "[Request interrupted by user]" } };
  appendFileSync(session.file, `${JSON.stringify(interruption)}\n`);
  laptop.work = new Work(join(laptop.home, "docket"));
  await expect(laptop.window().grant(askId, approval)).rejects.toThrow("changed after the preview");
});

test("a grant whose end date passes before it can be delivered is never sent", async () => {
  const { team, laptop, askId } = await start();
  await laptop.grant(askId, [], { endsAt: team.now() + HOUR });
  team.skew += 2 * HOUR;
  await laptop.machine.check();
  expect([uploaded(laptop), await laptop.status(askId)]).toEqual([false, "revoked"]);
});

test.each(['the "Heron" deal', 'the \\"Heron\\" deal'])(
  "a redacted phrase with quotation marks goes however deeply they are escaped: %s",
  async (text) => {
    const { team, askId, open, record } = await start();
    const once = JSON.stringify({ edit: 'the "Heron" deal' });
    record('Plan the "Heron" deal', `${once} ${JSON.stringify(once)}`);
    const page = await open();
    await page.send({ type: "mark", text });
    await page.grant();
    const sent = await (await team.read(askId)).text();
    expect([sent.includes("Plan [REDACTED:marked"), sent.includes("Heron")]).toEqual([true, false]);
  },
);

test("redacting one word of a repeat leaves the warning, and redacting the repeat spares common words", async () => {
  const { open, record } = await start();
  record("I want unpaid leave in March for my Zurich knee surgery", "Noted, for my part");
  record("Sum up", "You want unpaid leave in March for my Zurich knee surgery");
  const page = await open();
  const [from, number] = page
    .rows()
    .map((row) => row.number)
    .slice(-2);
  for (const text of ["March", "Zurich"]) await page.send({ type: "mark", text });
  expect(page.rows().at(-1).repeats).toMatchObject([{ from, excerpt: "unpaid leave in … for my … knee surgery" }]);
  await page.send({ type: "markRepeat", number, from });
  expect(page.rows().at(-1).repeats).toEqual([]);
  const found = async (query) => (await page.send({ type: "search", query, toolOutput: false })).length;
  expect([await found("surgery"), await found("unpaid"), await found("for my part")]).toEqual([0, 0, 1]);
});

test("undoing redactions leaves one that another window has made since", async () => {
  const { open, record } = await start();
  record("Heron and Egret");
  const first = await open();
  await first.send({ type: "mark", text: "Heron" });
  await (await open()).send({ type: "mark", text: "Egret" });
  await first.send({ type: "unmark" });
  expect(first.rows().at(-1).title).toBe("Heron and [REDACTED:marked]");
});

test("reopening offers no more than the window last showed", async () => {
  const { open } = await start();
  const first = await open();
  await first.tick(5, false);
  const second = await open();
  await second.tick(3, false);
  await second.tick(5, true);
  await first.grant();
  expect([first.unticked(), (await open()).unticked()]).toEqual([
    [3, 5],
    [3, 5],
  ]);
});
