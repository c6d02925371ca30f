import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { discover } from "../../core/sessions/discover";
import { openSession } from "../../core/sessions/open";
import { jsonl, placesIn, scratch, write } from "../support/files";

const at = (name, content) => write(join(scratch(), name), Array.isArray(content) ? jsonl(content) : content);
const shape = ({ cycles }) =>
  cycles.map(({ prompt, steps }) => `${prompt}: ${steps.map((step) => step.text ?? step.name ?? step.note).join(" ")}`);
const cycles = async (file, id) => shape(await openSession({ file, id }, "text"));

const event = (type, more) => ({ type: "event_msg", payload: { type, ...more } });
const item = (role, text) => ({ type: "response_item", payload: { type: "message", role, content: [{ text }] } });
const turn = (id, prompt, reply) => [
  event("task_started", { turn_id: id }),
  item("user", "<environment_context>x</environment_context>"),
  item("user", prompt),
  event("user_message", { message: prompt }),
  event("agent_message", { message: reply }),
  item("assistant", reply),
];
const meta = (id, more) => ({ type: "session_meta", payload: { id, cli_version: "9.9", ...more } });

test("Codex: everything counts once, a summary is left out, and a fork has only its own turns", async () => {
  const parent = at("rollout-1-parent-id.jsonl", [
    meta("parent-id"),
    ...turn("a", "one", "1"),
    event("task_started"),
    item("assistant", "summary"),
    ...turn("b", "two", "2"),
  ]);
  const fork = write(
    parent.replace("1-parent", "2-fork"),
    jsonl([
      meta("fork-id", { forked_from_id: "parent-id" }),
      meta("parent-id"),
      ...turn("a", "one", "1"),
      ...turn("c", "three", "3"),
    ]),
  );
  expect([await cycles(parent), await cycles(fork)]).toEqual([["one: 1", "two: 2"], ["three: 3"]]);
});

test("Codex: a compressed file reads the same, and losing either copy of a prompt merges nothing", async () => {
  const lines = jsonl([meta("x"), ...turn("a", "one", "1"), ...turn("b", "two", "2")]).split("\n");
  const body = Buffer.from(lines.join("\n"));
  // A Zstandard frame of one raw block.
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  header.writeUIntLE((body.length << 3) | 1, 6, 3);
  expect(await cycles(at("rollout-1.jsonl.zst", Buffer.concat([header, body])))).toEqual(["one: 1", "two: 2"]);
  for (const lost of [[9], [10], [9, 10]]) {
    const harmed = await cycles(
      at("r.jsonl", lines.map((line, index) => (lost.includes(index) ? line.slice(0, -9) : line)).join("\n")),
    );
    expect([harmed.length, harmed[0].includes("2"), harmed.join().includes("damaged")]).toEqual([2, false, true]);
  }
});

test("an unknown format names the agent and its version", async () => {
  await expect(
    cycles(
      at("r.jsonl", [meta("x"), event("person_said", { message: "one" }), event("agent_message", { message: "1" })]),
    ),
  ).rejects.toThrow(/Codex \(9\.9\) wrote .* in a form that Docket does not know/);
});

test("Copilot Chat: a log's keys may come in any order, and a missing format is not named", async () => {
  const log = (requests) =>
    at("s.jsonl", [
      { v: { responderUsername: "Copilot", requests }, kind: 0 },
      { v: 1, k: ["x"], kind: 1 },
    ]);
  expect(await cycles(log([{ message: "one", response: [{ value: "1" }] }]))).toEqual(["one: 1"]);
  await expect(cycles(log([]))).rejects.toThrow("Copilot Chat (version not recorded)");
});

test("Copilot Chat: the log is replayed without drafts or removed requests, and stops at damage", async () => {
  const request = (text, more) => ({ requestId: text, message: { text }, response: [], ...more });
  const log = [
    { kind: 0, v: { requests: [request("one"), request("undone")] } },
    { kind: 1, k: ["inputState"], v: { inputText: "draft" } },
    { kind: 1, k: ["__proto__", "polluted"], v: true },
    {
      kind: 2,
      k: ["requests"],
      i: 1,
      v: [request("Try Again", { confirmation: "x", response: [{ value: "1" }] }), request("two")],
    },
    { kind: 2, k: ["requests", 2, "response"], v: [{ kind: "thinking", value: "hm" }, { value: "2" }] },
  ];
  expect([await cycles(at("c.jsonl", log)), {}.polluted]).toEqual([["one: 1", "two: 2"], undefined]);
  expect(await cycles(at("c.jsonl", log.with(3, '{"kind":2,"k":["requ')))).toEqual(["one: ", "undone: ", ": damaged"]);
});

test("Copilot CLI: a sub-agent's late work goes to the cycle that launched it", async () => {
  const said = (type, content, more) => ({ type, data: { content }, ...more });
  const launch = [
    { type: "tool.execution_start", data: { toolCallId: "t", toolName: "task" } },
    { type: "subagent.started", agentId: "a", data: { toolCallId: "t" } },
  ];
  const events = [
    said("user.message", "one"),
    ...launch,
    said("user.message", "two"),
    said("user.message", "do it", { agentId: "a" }),
    said("assistant.message", "sub", { agentId: "a" }),
    said("assistant.message", "2"),
  ];
  expect(await cycles(at("events.jsonl", events))).toEqual(["one: task sub", "two: 2"]);
});

test("Gemini CLI: compaction neither loses nor doubles a cycle", async () => {
  const message = (id, type, text) => ({ id, type, content: [{ text }] });
  const log = [
    { sessionId: "s", projectHash: "h" },
    message("a", "user", "one"),
    message("b", "gemini", "draft"),
    message("b", "gemini", "1"),
    message("c", "user", "<state_snapshot>"),
    message("d", "user", "one"),
    { $patch: { removeIds: ["a", "b"] } },
    message("e", "user", "two"),
  ];
  expect(await cycles(at("s.jsonl", log))).toEqual(["one: 1", "two: "]);
});

test("Cursor: rows that are only in the log of a database in use are seen, uncommitted ones are not, and nothing is changed", async () => {
  const file = join(scratch(), "state.vscdb");
  const database = new Database(file);
  database.exec(
    "create table cursorDiskKV (key text unique on conflict replace, value blob); pragma journal_mode = wal; pragma wal_autocheckpoint = 0; pragma cache_size = 1",
  );
  const put = (key, value) =>
    database.prepare("insert into cursorDiskKV values (?, ?)").run([key, JSON.stringify(value)]);
  put("composerData:c", {
    fullConversationHeadersOnly: [
      { bubbleId: "a", type: 1 },
      { bubbleId: "b", type: 2 },
      { bubbleId: "lost", type: 1 },
    ],
  });
  put("bubbleId:c:a", { type: 1, text: "one" });
  put("bubbleId:c:b", { type: 2, text: "1".repeat(20_000) });
  database.exec("begin");
  put("bubbleId:c:a", { type: 1, text: "uncommitted".repeat(50_000) });
  const bytes = () => ["", "-wal"].map((suffix) => readFileSync(file + suffix).toString("base64"));
  const before = bytes();
  expect(await cycles(file)).toEqual([`one: ${"1".repeat(20_000)}`, ": damaged"]);
  expect(bytes()).toEqual(before);
  database.close();
});

test("OpenCode: the later generation replaces the earlier, and a database can hold many sessions", async () => {
  const file = join(scratch(), "opencode.db");
  new Database(
    file,
  ).exec(`create table session (id, parent_id, directory, version); create table session_v2 (id, parent_id, directory, version);
    create table message (id, session_id, time_created, data); create table part (id, message_id, data); create table session_message (id, session_id, type, seq, data);
    insert into session (id) values ('old'), ('moved'); insert into session_v2 (id) values ('moved');
    insert into message values ('m', 'old', 1, '{"role":"user"}'), ('n', 'moved', 1, '{"role":"user"}');
    insert into part values ('p', 'm', '{"type":"text","text":"one"}'), ('q', 'n', '{"type":"text","text":"stale"}');
    insert into session_message values ('a', 'moved', 'user', 1, '{"text":"two"}'), ('b', 'moved', 'compaction', 2, '{"text":"summary"}'), ('c', 'moved', 'assistant', 3, '{"content":[{"type":"text","text":"2"}]}')`);
  expect([await cycles(file, "old"), await cycles(file, "moved")]).toEqual([["one: "], ["two: 2"]]);
  await expect(cycles(file)).rejects.toThrow("holds 2 sessions");
});

const reordered = (value, order, indent) =>
  JSON.stringify(
    value,
    (_key, each) =>
      each?.constructor === Object ? Object.fromEntries(order(Object.keys(each)).map((key) => [key, each[key]])) : each,
    indent,
  );

test.each([
  ["as written", (keys) => keys],
  ["sorted", (keys) => keys.toSorted()],
  ["reversed", (keys) => keys.toReversed()],
])("an OpenCode export and a Cursor transcript are recognised with their keys %s", async (_name, order) => {
  const long = "x".repeat(70_000);
  const message = (role, text) => ({
    info: { id: `msg_${role}`, sessionID: "ses_1", role },
    parts: [{ id: `prt_${role}`, sessionID: "ses_1", type: "text", text }],
  });
  const exported = {
    info: { id: "ses_1", directory: "/shop", time: { created: 1 } },
    messages: [message("user", "one"), message("assistant", long)],
    _source: "events",
  };
  expect(await cycles(at("export.json", reordered(exported, order, 2)))).toEqual([`one: ${long}`]);
  const line = (role, text) => reordered({ role, message: { content: [{ type: "text", text }] } }, order);
  for (const prompt of ["one", long])
    expect(
      await cycles(at("t.jsonl", [line("user", `<user_query>${prompt}</user_query>`), line("assistant", "1")])),
    ).toEqual([`${prompt}: 1`]);
  const lookalike = { message: { content: "one", role: "user" }, parentUuid: null, type: "user", x: { id: "ses_1" } };
  expect((await openSession({ file: at("s.jsonl", [reordered(lookalike, order)]) }, "text")).agent).toBe("claude-code");
});

test("Cursor and Cline: a missing session or format is said to be missing", async () => {
  const file = join(scratch(), "state.vscdb");
  new Database(file).exec(
    "create table cursorDiskKV (key, value); insert into cursorDiskKV values ('composerData:c', '{}')",
  );
  await expect(cycles(file, "other")).rejects.toThrow("has no session other");
  await expect(cycles(file, "c")).rejects.toThrow("Cursor (version not recorded)");
  await expect(cycles(at("s.messages.json", '{"messages":[]}'))).rejects.toThrow("Cline (version not recorded)");
});

test("Roo Code: quoted tags and dialog feedback are not prompts, and XML calls are read", async () => {
  const user = (...texts) => ({ role: "user", content: texts.map((text) => ({ type: "text", text })) });
  const history = [
    user("<task>one</task>", "<environment_details>x</environment_details>"),
    {
      role: "assistant",
      content: "<thinking>hm</thinking>1<write_to_file><path>a</path><content>b</content></write_to_file>",
    },
    user("[write_to_file for 'a'] Result:\n<task>quoted</task>", "<feedback>not that</feedback>"),
    { role: "assistant", content: "<attempt_completion><result>done</result></attempt_completion>" },
    user("[attempt_completion] Result:", "The user has provided feedback on the results.\n<feedback>two</feedback>"),
    { role: "assistant", content: "summary", isSummary: true },
  ];
  expect(await cycles(at("api_conversation_history.json", JSON.stringify(history)))).toEqual([
    "one: 1 write_to_file done",
    "two: ",
  ]);
  await expect(cycles(at("api_conversation_history.json", JSON.stringify(history).slice(0, -9)))).rejects.toThrow(
    "is damaged",
  );
});

test("Aider: each run is a session, a reply's heading is no prompt, and only an applied edit counts", async () => {
  const edit = (name) => `${name}\n\`\`\`\n<<<<<<< SEARCH\n=======\nnew line\n>>>>>>> REPLACE\n\`\`\``;
  const text = `# aider chat started at 2027-01-01 10:00:00\n> aider --key x  \n#### /add a  \n> Added a  \n#### one  \n#### more  \n\n#### Heading\n${edit("a")}\n${edit("b")}\n> Applied edit to a  \n# aider chat started at 2027-01-01 11:00:00\n#### two  \n`;
  const session = await openSession(
    { file: at("h.md", `\uFEFF${text.replaceAll("\n", "\r\n")}`), id: "2027-01-01T10:00:00" },
    "text",
  );
  expect([session.cycles.map(({ prompt }) => prompt), session.edits]).toMatchObject([
    ["one\nmore"],
    [{ path: "a", added: "new line\n" }],
  ]);
});

test.each([
  ["linux", ".config", {}],
  ["darwin", "Library/Application Support", {}],
  ["win32", "Roaming", { APPDATA: "Roaming" }],
])("on %s, each agent's folders and variables are followed", (platform, editors, more) => {
  const home = scratch();
  const variables = {
    CLAUDE_CONFIG_DIR: "a",
    CODEX_HOME: "b",
    COPILOT_HOME: "c",
    GEMINI_CLI_HOME: "d",
    XDG_DATA_HOME: "e",
    CLINE_DIR: "f",
    ...more,
  };
  const files = [
    ...[
      "a/projects/p/s.jsonl",
      "b/archived_sessions/rollout-1.jsonl",
      "c/session-state/s/events.jsonl",
      "d/.gemini/tmp/p/chats/session-1.json",
      "e/opencode/opencode.db",
      "f/data/sessions/s/s.messages.json",
      "repo/.aider.chat.history.md",
    ],
    ...[
      "Code/User/workspaceStorage/w/chatSessions/s.jsonl",
      "Cursor/User/globalStorage/state.vscdb",
      "VSCodium/User/globalStorage/rooveterinaryinc.roo-cline/tasks/t/api_conversation_history.json",
    ].map((file) => join(editors, file)),
  ].map((file) => write(join(home, file), ""));
  files.push(write(join(home, "extra/any/name.jsonl"), jsonl([meta("x")])));
  write(join(home, "extra/package.json"), "{}");
  const env = Object.fromEntries(Object.entries(variables).map(([name, folder]) => [name, join(home, folder)]));
  const { found, problems } = discover({
    ...placesIn(home, [join(home, "repo")]),
    env,
    platform,
    extraFolders: ["~/extra"],
  });
  expect([found.map(({ file }) => file).sort(), problems]).toEqual([files.sort(), []]);
});

test("a folder that cannot be listed is reported, and hides none of those beside it", () => {
  const home = scratch();
  const files = [".claude/projects/p/s.jsonl", ".gemini/tmp/p/chats/session-1.json", "extra/p/s.jsonl"].map((file) =>
    write(join(home, file), jsonl([meta("x")])),
  );
  const loops = [".claude/projects/loop", ".gemini/tmp/loop", "extra/loop"].map((folder) => join(home, folder));
  for (const loop of loops) symlinkSync(loop, loop, "junction");
  const { found, problems } = discover({ ...placesIn(home), extraFolders: ["~/extra"] });
  expect(found.map(({ file }) => file).sort()).toEqual(files);
  expect(problems.map(({ file }) => file).sort()).toEqual(loops.map((loop) => expect.stringContaining(loop)));
});
