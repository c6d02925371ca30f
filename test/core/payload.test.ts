import { expect, test } from "vitest";
import { Random } from "../../bench/random";
import { startingUnticked } from "../../core/consent/drafts";
import { buildPayload, freeze } from "../../core/consent/payload";
import { prepare } from "../../core/consent/prepare";
import { PreviewedSession } from "../../core/consent/preview";
import { tally } from "../../core/consent/tally";
import { Payload } from "../../core/protocol/payload";
import { openSession } from "../../core/sessions/open";
import { scratch, write, writeSession } from "../support/files";

const random = new Random(1);
const token = () => `ghp_${random.text(36)}`;
const turn = (prompt, reply = "Done.", output) => ({
  prompt,
  reply,
  tools: output ? [{ name: "Bash", input: { command: "ls" }, output }] : [],
});

async function open(turns, options, cwd = scratch()) {
  const prepared = await prepare(await openSession(writeSession(scratch(), cwd, turns), "text"), options);
  const selection = (numbers, toolOutput = false) => ({
    ticked: numbers.map((number) => prepared.cycles[number - 1].id),
    toolOutput,
  });
  return {
    prepared,
    selection,
    sent: (...args) => JSON.stringify(buildPayload(prepared, selection(...args))),
    previewed: new PreviewedSession(prepared),
  };
}

test("an unticked cycle leaves no trace: the bytes are the same whatever it held", async () => {
  const [kept, hidden] = [
    turn(`Use ${token()}`),
    turn(`First ${token()} and ${token()}`, "A long reply. ".repeat(50), "output"),
  ];
  expect((await open([hidden, kept])).sent([2], true)).toBe((await open([turn("x"), kept])).sent([2], true));
});

test("tool output goes only when switched on, and is scrubbed before it is cut", async () => {
  const secret = token();
  const { sent } = await open([turn("Run it", "Done.", `OUTPUT${" ".repeat(31_980)}${secret} ${"x ".repeat(9000)}`)]);
  expect(sent([1])).not.toContain("OUTPUT");
  expect(sent([1], true)).toMatch(/OUTPUT.*REDACTED.*rest of this output/);
  expect(sent([1], true)).not.toContain("ghp_");
  expect(Payload.safeParse(JSON.parse(sent([1], true))).success).toBe(true);
});

test("a value recognised in an unticked cycle or in unsent output goes everywhere, and counts only where it is sent", async () => {
  const [first, second] = [`Ab1-${random.text(8)}`, `Cd2-${random.text(8)}`];
  const { sent } = await open([
    turn(`Try ${first} or ${second}`),
    turn(`DB_PASSWORD=${first}`, "Done.", `secret: "${second}"`),
  ]);
  expect(JSON.parse(sent([1]))).toMatchObject({
    items: [{ prompt: "Try [REDACTED:password-1] or [REDACTED:secret-1]" }, { count: 1 }],
    redactions: { password: 1, secret: 1 },
  });
});

test("what an agent types in a browser's password field goes", async () => {
  const input = { element: "Password textbox", ref: "e12", text: "otter1984" };
  const { sent } = await open([{ ...turn("Sign in"), tools: [{ name: "browser_type", input, output: "Typed." }] }]);
  expect(sent([1])).toContain('{"name":"text","value":"[REDACTED:password-1]"}');
});

test("values of secret-named variables in the repo's .env go, and its other values stay", async () => {
  const [repo, secret] = [scratch(), `quiet${random.text(6, "abcdefgh")}`];
  write(`${repo}/.env.local`, `\uFEFFexport DB_PASSWORD="${secret}"\r\nREGION=frankfurt\r\n`);
  expect((await open([turn(`Is ${secret} right for frankfurt?`)], {}, repo)).sent([1])).toContain(
    "Is [REDACTED:secret-1] right for frankfurt?",
  );
});

test("marked passages and team patterns add, and raw fidelity keeps only personal classes", async () => {
  const text = `Project Heron, ACME-1234, pat@shop.example, /home/robin/x, ${token()}`;
  const { sent } = await open([turn(text)], {
    marked: ["Heron"],
    teamPatterns: ["ACME-\\d+", "(a+)+$"],
    rawFidelity: true,
  });
  expect(sent([1])).toContain(
    "Project [REDACTED:marked-1], [REDACTED:team-pattern-1], pat@shop.example, /home/robin/x, [REDACTED:api-token-1]",
  );
  await expect(open([turn(text)], { teamPatterns: ["("] })).rejects.toThrow("nothing can be sent");
});

test("the page's count, redactions and size are those of what leaves", async () => {
  const { prepared, selection, previewed } = await open(
    Array.from({ length: 12 }, (_, index) => turn(`é "${index}" ${index % 3 ? token() : ""}`, "Done.", token())),
  );
  for (let round = 0; round < 20; round++) {
    const [numbers, toolOutput] = [random.some([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], 0.7), random.chance(0.5)];
    const frozen = freeze(prepared, selection(numbers, toolOutput));
    const total = tally(previewed.preview.rows, new Set(frozen.untickedIds), toolOutput);
    expect([total.cycles, total.redactions]).toEqual([numbers.length, frozen.redactions]);
    expect(Math.abs(total.bytes - frozen.bytes.length)).toBeLessThan(250);
  }
  expect(JSON.stringify(previewed.preview)).not.toContain("ghp_");
});

test("output with no name beside it goes, if its command or its file says that it is secret", async () => {
  const [printed, read, listed] = [random.hex(32), "maple-otter-banjo", random.hex(32)];
  const tools = [
    { name: "Bash", input: { command: "echo $DEPLOY_TOKEN" }, output: printed },
    { name: "Read", input: { file_path: "/run/secrets/db" }, output: `     1\t${read}\n` },
    { name: "Bash", input: { command: "echo $BUILD_ID" }, output: listed },
  ];
  const { sent } = await open([{ prompt: "Look", reply: "Done.", tools }, turn(`Use ${printed}`)]);
  expect([printed, read, listed].map((value) => sent([1, 2], true).includes(value))).toEqual([false, false, true]);
});

test("a repeat is flagged after any amount of other text, in a script without spaces too", async () => {
  const chinese = (length) => String.fromCharCode(...Array.from({ length }, () => 0x4e00 + random.below(3000)));
  const told = chinese(12);
  const { previewed } = await open([turn(chinese(40_000), "OK"), turn(told, "OK"), turn("Go on", told)]);
  expect(previewed.repeats.map((repeats) => repeats.map(({ from }) => from))).toEqual([[], [], [2]]);
});

test("a repeat is flagged through rewrapping, only while its source is unticked, and never for boilerplate", async () => {
  const stock = "I inspected the repository layout and verified the linter configuration carefully.";
  const { previewed } = await open([
    turn("Our acquisition of Bluefin Robotics closes on Friday, keep it quiet.", stock),
    ...Array.from({ length: 5 }, () => turn("Now run the tests and make sure that they pass", stock)),
    turn("Sum up", "Noted: our ACQUISITION of\n  *Bluefin Robotics*\n  closes on Friday."),
  ]);
  const { rows } = previewed.preview;
  const warned = (...numbers) =>
    [...tally(rows, new Set(numbers.map((number) => rows[number - 1].id)), false).warnings.values()]
      .flat()
      .map(({ from }) => from);
  expect([warned(), warned(2), warned(7), warned(1), warned(1, 7)]).toEqual([[], [], [], [1], []]);
});

test("search reads what would be sent, as plain text", async () => {
  const { previewed } = await open([turn('a (b) "c"'), turn("other", "Done.", "needle")]);
  expect(
    [
      previewed.search('(B) "c', false),
      previewed.search("needle", false),
      previewed.search("needle", true),
      previewed.search(".*", true),
    ].map((ids) => ids.length),
  ).toEqual([1, 0, 1, 0]);
});

test("rows start unticked if they were held back before, are damaged, or are new to someone who holds back", () => {
  const rows = [{ id: "a" }, { id: "b" }, { id: "c", damaged: true }, { id: "d" }];
  const session = { agent: "x", id: "1" };
  const state = { asks: new Map([["ask", { grant: { session, untickedIds: ["b"] } }]]) };
  expect(startingUnticked(rows, session, undefined, state)).toEqual(["b", "c"]);
  expect(startingUnticked(rows, session, { ticks: { ticked: ["b", "c"], unticked: ["a"] } }, state)).toEqual([
    "a",
    "d",
  ]);
});
