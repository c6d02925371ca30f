import { expect, test } from "vitest";
import { openSession } from "../../core/sessions/open";
import { jsonl, scratch, write } from "../support/files";

let count = 0;
const user = (content, more) => ({
  parentUuid: null,
  type: "user",
  message: { role: "user", content },
  uuid: `u${count++}`,
  ...more,
});
const said = (text, more) => ({
  parentUuid: null,
  type: "assistant",
  message: { role: "assistant", content: [{ type: "text", text }] },
  ...more,
});
const call = (id, name, input = {}) => ({
  type: "assistant",
  message: { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
});
const queue = (operation, content) => ({ type: "queue-operation", operation, content });

/** Each cycle as "prompt: steps". Indexing must count the same cycles. */
async function cycles(records, others = {}, tail = "") {
  const folder = scratch();
  for (const [name, lines] of Object.entries(others)) write(`${folder}/s/subagents/${name}`, jsonl(lines));
  const file = write(`${folder}/s.jsonl`, jsonl(records) + tail);
  const session = await openSession({ file }, "text");
  expect((await openSession({ file }, "edits")).cycles.map(({ id }) => id)).toEqual(session.cycles.map(({ id }) => id));
  return session.cycles.map(
    ({ prompt, steps }) => `${prompt}: ${steps.map((step) => step.text ?? step.name ?? step.note).join(" ")}`,
  );
}

test("injected context, summaries, titles, reasoning and unknown records are left out", async () => {
  const records = [
    user([
      { type: "text", text: "<ide_opened_file>secret.txt</ide_opened_file>" },
      { type: "text", text: "one" },
      { type: "image", source: { data: "AAAA" } },
    ]),
    {
      type: "assistant",
      message: {
        content: [
          { type: "thinking", thinking: "hm" },
          { type: "text", text: "a" },
        ],
      },
    },
    user("<system-reminder>x</system-reminder>"),
    user("summary", { isCompactSummary: true }),
    user("<bash-input>ls</bash-input>"),
    { type: "ai-title", aiTitle: "title" },
    { type: "future", message: { content: "?" } },
    user("[Request interrupted by user]"),
  ];
  expect(await cycles(records)).toEqual(["one: image a interrupted"]);
});

test("a slash command is a prompt only if the model answers it", async () => {
  const command = (name) => user(`<command-name>${name}</command-name><command-args>now</command-args>`);
  const records = [
    command("/model"),
    user("<local-command-stdout>ok</local-command-stdout>"),
    command("/review"),
    user("expansion", { isMeta: true }),
    said("a"),
  ];
  expect(await cycles(records)).toEqual(["/review now: a"]);
});

test("queued text opens one cycle, however it was recorded", async () => {
  const attached = (prompt) => ({ type: "attachment", attachment: { type: "queued_command", prompt } });
  const records = [
    ...[user("one"), queue("enqueue", "two"), said("a"), queue("dequeue"), user("two"), said("b")],
    ...[queue("enqueue", "three"), queue("remove"), attached("three"), said("c")],
    ...[queue("enqueue", "four"), queue("remove"), said("d"), queue("enqueue", "unsent")],
  ];
  expect(await cycles(records)).toEqual(["one: a", "two: b", "three: c", "four: d"]);
});

test("a sub-agent's work, and the reply to its late report, belong to the cycle that launched it", async () => {
  const records = [
    user("one"),
    call("t1", "Agent"),
    user("two"),
    said("b"),
    user("<task-notification><tool-use-id>t1</tool-use-id><result>r</result></task-notification>"),
    said("late"),
    user("three"),
  ];
  const others = {
    "agent-b.jsonl": [
      user("instruction", { isSidechain: true }),
      call("t2", "Agent"),
      said("sub", { isSidechain: true }),
    ],
    "agent-b.meta.json": [{ toolUseId: "t1" }],
    "agent-a.jsonl": [said("nested", { isSidechain: true })],
    "agent-a.meta.json": [{ toolUseId: "t2" }],
    "agent-c.jsonl": [said("orphan", { isSidechain: true })],
  };
  expect(await cycles(records, others)).toEqual(["one: Agent late Agent sub nested", "two: b", "three: "]);
});

test("a damaged prompt keeps its cycle apart, and other damage is marked in place", async () => {
  const cut = (record, length) => JSON.stringify(record).slice(0, length);
  const records = [
    user("one"),
    cut(said("lost"), 80),
    said("a"),
    cut(user("two"), 70),
    "\0\0\0",
    said("b"),
    user("three\u2028lines"),
  ];
  expect(await cycles(records, {}, '{"type":"user","mess')).toEqual([
    "one: damaged a",
    ": damaged damaged b",
    "three\u2028lines: ",
  ]);
});

test("each damaged prompt that was answered has a cycle of its own, and a run of damage has one", async () => {
  const records = [user("one", { version: "2" }), "\0", said("a"), "\0", "\0", "\0", said("b")];
  expect(await cycles(records)).toEqual(["one: ", ": damaged a", ": damaged damaged damaged b"]);
});

test("a byte order mark and CRLF change nothing", async () => {
  expect(await cycles([`\uFEFF${JSON.stringify(user("one"))}\r`, "\r", `${JSON.stringify(said("a"))}\r`])).toEqual([
    "one: a",
  ]);
});
