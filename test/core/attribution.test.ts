import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitOfLine, revertedSince } from "../../core/incidents/git";
import { HOUR } from "../../core/words";
import { Work } from "../../core/work/work";
import { docket, gitIn, placesIn, scratch, write, writeSession } from "../support/files";

const BASE = "export function total(items) {\n  let sum = 0;\n  return sum;\n}\n";
const TAX =
  "export function withTax(amount, region) {\n  const rate = taxRates.get(region) ?? defaultRate;\n  return roundToCents(amount * (1 + rate), { mode: 'half-even' });\n}\n";
const SHIPPING =
  "export function shipping(parcel) {\n  const band = weightBands.find((each) => parcel.grams <= each.limit);\n  return band.price + fuelSurcharge(parcel.distance);\n}\n";

function start() {
  const [home, repo] = [scratch(), scratch()];
  const git = gitIn(repo);
  git("init", "-q", "-b", "main");
  git("config", "user.name", "Developer");
  git("config", "user.email", "developer@example.com");
  const commit = (files, message = "Change", folder = repo) => {
    for (const [name, text] of Object.entries(files)) write(join(folder, name), text);
    gitIn(folder)("add", ".");
    gitIn(folder)("commit", "-q", "-m", message);
    return gitIn(folder)("rev-parse", "HEAD");
  };
  commit({ "src/cart.js": BASE });
  /** A session whose second cycle makes these calls. */
  const session = (tools, startedAt, id) =>
    writeSession(
      home,
      repo,
      [
        { prompt: "Look", reply: "Yes" },
        { prompt: "Change it", tools: tools.map((tool) => ({ output: "", ...tool })), reply: "Done" },
      ],
      startedAt,
      id,
    );
  const writes = (name, content, folder = repo) => ({
    name: "Write",
    input: { file_path: join(folder, name), content },
  });
  const find = async (locator) => (await new Work(scratch()).locate(placesIn(home), repo, locator)).candidates;
  const blame = async (locator = { commit: "HEAD" }) =>
    (await find(locator)).map(({ id, confidence, cycles }) => [id, confidence, cycles]);
  return { home, repo, git, commit, session, writes, blame, find };
}

test("a squash of two sessions names both, and a line names its own", async () => {
  const { git, commit, session, writes, blame } = start();
  const [first, second] = [session([writes("tax.js", TAX)]), session([writes("shipping.js", SHIPPING)])];
  git("checkout", "-q", "-b", "feature");
  commit({ "tax.js": TAX });
  commit({ "shipping.js": SHIPPING });
  git("checkout", "-q", "main");
  git("merge", "--squash", "feature");
  git("commit", "-m", "Squashed");
  expect((await blame()).map(([id]) => id).sort()).toEqual([first.id, second.id].sort());
  expect((await blame({ file: "tax.js", line: 2 }))[0]).toEqual([first.id, "high", [2]]);
  expect((await blame({ file: "shipping.js", line: 2 }))[0]).toEqual([second.id, "high", [2]]);
});

test.each([
  ["a rebase", (git) => git("rebase", "main", "feature")],
  ["a cherry-pick", (git) => git("cherry-pick", "feature")],
  ["a merge", (git) => git("merge", "--no-ff", "-m", "Merge", "feature")],
])("the link survives %s", async (_name, rewrite) => {
  const { git, commit, session, writes, blame } = start();
  const { id } = session([writes("tax.js", TAX)]);
  git("checkout", "-q", "-b", "feature");
  commit({ "tax.js": TAX });
  git("checkout", "-q", "main");
  commit({ "other.txt": "Something else entirely" });
  rewrite(git);
  expect(await blame()).toEqual([[id, "high", [2]]]);
});

test("the link survives a formatter and CRLF", async () => {
  const { commit, session, writes, blame } = start();
  const { id } = session([writes("tax.js", TAX)]);
  commit({
    "tax.js": TAX.replaceAll("'", '"')
      .replaceAll(";", "")
      .replaceAll("  ", "\t")
      .replace("(amount *", "(\n\t\tamount *")
      .replace(", { mode", ",\n\t\t{ mode")
      .replace(" ??", "\n\t\t??")
      .replaceAll("\n", "\r\n"),
  });
  expect(await blame()).toEqual([[id, "high", [2]]]);
});

test("the link survives a rename, before the commit or after it", async () => {
  const { git, commit, session, writes, blame } = start();
  const { id } = session([writes("draft.js", TAX)]);
  commit({ "tax rates é.js": TAX });
  expect((await blame())[0][0]).toBe(id);
  const other = session([writes("shipping.js", SHIPPING)]);
  commit({ "shipping.js": SHIPPING });
  git("mv", "shipping.js", "src/delivery.js");
  git("commit", "-m", "Rename");
  expect([await blame(), await blame({ file: "src/delivery.js", line: 2 })]).toEqual([[], [[other.id, "high", [2]]]]);
});

test("the link survives a deleted worktree", async () => {
  const { git, commit, session, writes, blame } = start();
  const tree = join(scratch(), "tree");
  git("worktree", "add", "-b", "feature", tree);
  const { id } = session([writes("src/tax.js", TAX, tree)]);
  commit({ "src/tax.js": TAX }, "Tax", tree);
  git("worktree", "remove", tree);
  expect(await blame({ commit: "feature" })).toEqual([[id, "high", [2]]]);
});

test("of parallel sessions in one file, each gets its own commit", async () => {
  const { repo, commit, session, blame } = start();
  const appends = (text) =>
    session([
      { name: "Edit", input: { file_path: join(repo, "src/cart.js"), old_string: BASE, new_string: BASE + text } },
    ]);
  const [first, second] = [appends(TAX), appends(SHIPPING)];
  const commits = [commit({ "src/cart.js": BASE + TAX }), commit({ "src/cart.js": BASE + TAX + SHIPPING })];
  expect([await blame({ commit: commits[0] }), await blame({ commit: commits[1] })]).toEqual([
    [[first.id, "high", [2]]],
    [[second.id, "high", [2]]],
  ]);
});

test("a person's own edit to the agent's line is not the agent's", async () => {
  const { commit, session, writes, blame } = start();
  session([writes("tax.js", TAX)]);
  commit({ "tax.js": TAX });
  commit({ "tax.js": TAX.replace("?? defaultRate", "?? defaultRate * 2") });
  expect([await blame(), await blame({ file: "tax.js", line: 2 })]).toEqual([[], []]);
});

test.each([
  ["a here-document", `cat > tax.js <<'END'\n${TAX}END\nnpm test`, true],
  ["printf", `printf "${TAX.replaceAll("\n", "\\n").replace("'half-even'", "half-even")}" > tax.js`, false],
])("a file written by %s counts", async (_name, command, failed) => {
  const { commit, session, blame } = start();
  const { id } = session([
    { name: "Bash", input: { command }, failed, output: failed ? "Exit code 1\n1 test failed" : "" },
  ]);
  commit({ "tax.js": TAX });
  expect(await blame()).toEqual([[id, "high", [2]]]);
});

const asPatch = (text) => `*** Begin Patch\n*** Add File: tax.js\n${text.replace(/^(?=.)/gm, "+")}*** End Patch`;
const asBlock = (text) => `<<<<<<< SEARCH\n=======\n${text}>>>>>>> REPLACE`;
const asDiff = (text) => `--- /dev/null\n+++ b/tax.js\n${text.replace(/^(?=.)/gm, "+")}`;

test.each([
  ["const SEARCH_LIMIT = 20;", "apply_patch", (text) => ({ input: asPatch(text) })],
  ["const names = tools.map(nameOf);", "apply_diff", (text) => ({ path: "tax.js", diff: asBlock(text) })],
  ["const names = tools.map(nameOf);", "patch", (text) => ({ patch: asDiff(text) })],
  ["const names = [];", "exec", (text) => ({ input: `await tools.apply_patch(${JSON.stringify(asPatch(text))});` })],
])("an edit that holds `%s`, made by %s, counts", async (line, name, inputOf) => {
  const { commit, session, blame } = start();
  const { id } = session([{ name, input: inputOf(`${line}\n${TAX}`) }]);
  commit({ "tax.js": `${line}\n${TAX}` });
  expect(await blame()).toEqual([[id, "high", [2]]]);
});

test("a refused edit, reading the commit, and writing the same text later do not count", async () => {
  const { commit, session, writes, blame } = start();
  const hash = commit({ "tax.js": TAX });
  session([{ ...writes("tax.js", TAX), failed: true, output: "The user rejected this." }]);
  session([
    {
      name: "Bash",
      input: { command: `cat > tax.js <<END\n${TAX}END` },
      failed: true,
      output: "The tool use was rejected.",
    },
  ]);
  session([
    { name: "Bash", input: { command: `git show ${hash} 2>&1` }, output: `[main ${hash.slice(0, 7)}] Change\n${TAX}` },
  ]);
  session([writes("tax.js", TAX)], Date.now() + HOUR);
  expect(await blame()).toEqual([]);
});

test("a fork is not a second author", async () => {
  const { commit, session, writes, blame } = start();
  const { id, file } = session([writes("tax.js", TAX)]);
  commit({ "tax.js": TAX });
  cpSync(file, file.replace(id, "0-fork"));
  expect(await blame()).toEqual([[id, "high", [2]]]);
});

test("a git-ai note and an Entire trailer corroborate, and prove nothing alone", async () => {
  const { git, commit, session, writes, find } = start();
  const [{ id }, idle] = [session([writes("tax.js", TAX)]), session([])];
  git("checkout", "-q", "-b", "entire/checkpoints/v1");
  commit({ "ab/cdef012345/0/metadata.json": JSON.stringify({ session_id: id }) });
  git("checkout", "-q", "main");
  commit({ "tax.js": TAX }, "Tax\n\nEntire-Checkpoint: abcdef012345");
  expect((await find({ commit: "HEAD" }))[0].evidence).toContain("An Entire checkpoint names this session.");
  git(
    "notes",
    "--ref=ai",
    "add",
    "-m",
    `tax.js\n  s_1 1-4\n---\n${JSON.stringify({ sessions: { s_1: { agent_id: { id } }, s_2: { agent_id: { id: idle.id } } } })}`,
  );
  expect(await find({ commit: "HEAD" })).toMatchObject([
    { id, evidence: expect.arrayContaining(["A git-ai note names this session."]) },
  ]);
});

test("blame, sessions and doctor answer on the command line, and follow a changed file", () => {
  const { home, repo, commit, session, writes } = start();
  const { id, file } = session([writes("src/tax.js", TAX)]);
  commit({ "src/tax.js": TAX });
  const run = (...args) =>
    docket(args, {
      cwd: repo,
      env: { ...process.env, HOME: home, USERPROFILE: home, DOCKET_HOME: join(home, "docket") },
    });
  expect(JSON.parse(run("blame", "src/tax.js:2", "--json").stdout)).toMatchObject({
    agent: "claude-code",
    session: id,
    confidence: "high",
    cycles: [2],
  });
  expect([
    run("blame", "HEAD~1", "--json").status,
    JSON.parse(run("blame", "HEAD~1", "--json").stdout).confidence,
  ]).toEqual([0, "none"]);
  expect(run("blame", "nowhere")).toMatchObject({ status: 1, stderr: expect.stringContaining('no commit "nowhere"') });
  expect(JSON.parse(run("sessions", "--json").stdout)).toMatchObject([{ agent: "claude-code", id, file, cycles: 2 }]);
  expect(run("doctor")).toMatchObject({ status: 0, stdout: expect.stringMatching(/Claude Code +1 session/) });
  write(file, `${readFileSync(file, "utf8")}{"type":"us\n`);
  expect(run("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("damaged in 1 place") });
});

test.each([
  ["diff.noprefix", "true"],
  ["core.quotePath", "true"],
  ["color.ui", "always"],
  ["log.showRoot", "false"],
  ["log.diffMerges", "combined"],
  ["i18n.logOutputEncoding", "UTF-16"],
  ["blame.ignoreRevsFile", ".git-blame-ignore-revs"],
  ["diff.script.textconv", "tail -n +2"],
])("a root commit, a merge and a line are read whatever %s says", async (name, value) => {
  const { repo, git, commit, session, writes, blame } = start();
  const { id } = session([writes("taxé.js", TAX)]);
  git("checkout", "-q", "--orphan", "feature");
  git("rm", "-qrf", ".");
  const root = commit({ "taxé.js": `\uFEFF${TAX.replaceAll("\n", "\r\n")}` });
  git("checkout", "-q", "main");
  git("merge", "--allow-unrelated-histories", "-m", "Merge", "feature");
  write(join(repo, ".git/info/attributes"), "*.js diff=script\n");
  git("config", name, value);
  for (const locator of [{ commit: root }, { commit: "HEAD" }, { file: "taxé.js", line: 2 }])
    expect(await blame(locator)).toEqual([[id, "high", [2]]]);
  expect((await commitOfLine(repo, "taxé.js", 2)).text).toBe(TAX.split("\n")[1]);
});

test.each(['the "new" tax.js', "tax\trates.js"])("a file that git quotes, %j, is matched", async (file) => {
  const { commit, session, writes, find } = start();
  session([writes(file, TAX)]);
  commit({ [file]: TAX });
  const [found] = await find({ file, line: 2 });
  expect([found.confidence, found.evidence[0]]).toEqual(["high", "Cycle 2 wrote this line."]);
});

test.each([
  ["revert.reference", "true"],
  ["grep.patternType", "fixed"],
])("a revert is noticed whatever %s says", async (name, value) => {
  const { repo, git, commit } = start();
  const hash = commit({ "tax.js": TAX });
  git("config", name, value);
  git("revert", "--no-edit", "HEAD");
  expect(await revertedSince(repo, Date.now() - HOUR)).toEqual([hash]);
});

test("the oldest commit of a shallow clone is not blamed for what came before it", async () => {
  const { home, repo, git, commit, session, writes } = start();
  session([writes("tax.js", TAX)]);
  commit({ "tax.js": TAX });
  commit({ "other.txt": "Something else entirely" });
  const clone = scratch();
  git("clone", "-q", "--depth=1", `file://${repo}`, clone);
  await expect(new Work(scratch()).locate(placesIn(home), clone, { file: "tax.js", line: 2 })).rejects.toThrow(
    "git fetch --unshallow",
  );
});
