import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readConfig } from "../../core/policy/config";
import { maskedText } from "../../core/policy/excerpt";
import { lint } from "../../core/policy/lint";
import { RULES } from "../../core/policy/rules";

const manual = readFileSync("docs/rules.md", "utf8");
const examples = [...manual.matchAll(/^### (\S+)\n[\s\S]*?```toml\n([\s\S]*?)```/gm)].map(([, name, text]) => [
  name,
  text,
]);
const findings = (text) => lint(readConfig(text));
const names = (text) => findings(text).map(({ rule }) => rule);
const applied = (text, { edits: [{ start, end, text: next }] }) => text.slice(0, start) + next + text.slice(end);
const HOSTED = '[[index]]\nname = "own"\nhosted = true\n';

test("every rule has an entry in the manual", () => {
  expect(examples.map(([name]) => name).sort()).toEqual(RULES.map(({ name }) => name).sort());
});

test.each(examples)(
  "%s: the manual's example gives that one finding, on the marked range, and its fix mends it",
  (name, text) => {
    const marker = /^(.*\n)(#(?=\^)\^+|# *\^+)$/m.exec(text);
    const start = marker.index + (marker[2][1] === "^" ? 0 : marker[2].indexOf("^"));
    const [finding, ...others] = findings(text);
    expect([finding, others]).toMatchObject([{ rule: name, start, end: marker.index + marker[2].length }, []]);
    if (finding.fix) expect(names(applied(text, finding.fix))).toEqual([]);
    expect(names(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual([name]);
    expect(names(`# docket-ignore-file ${name}\n${text}`)).toEqual(name === "syntax" ? [name] : []);
  },
);

test("a correct file gets no finding", () => {
  expect(names(readFileSync("test/fixtures/complete.peryx.toml", "utf8"))).toEqual([]);
  expect(names(/```toml\n([\s\S]*?)```/.exec(manual)[1])).toEqual([]);
});

test("a comment suppresses its own line, or the next key and all of its value, and nothing else", () => {
  const text = `${HOSTED}[index.policy]\n# docket-ignore glob-in-list, not-a-name\nblock_projects = [\n"a*",\n"b c",\n]\nallow_projects = [\n"c*", # docket-ignore glob-in-list\n"d*",\n]\n`;
  expect(findings(text).map(({ start, end }) => text.slice(start, end))).toEqual(['"d*"']);
});

test("every error is reported at once, and one slip does not hide or invent others", () => {
  const text =
    'prot = 1\n[[index]]\nname = "a"\nlayers = ["b"\nroute = 3\n[index.policy\nallow_versions = "2"\nblock_projects = ["x" "y"]\nallow_projects = ["unclosed]\nmax_file_size_bytes = 10MB\n';
  expect(names(text)).toEqual([
    "unknown-key",
    "syntax",
    "unknown-index",
    "wrong-type",
    "syntax",
    "invalid-value",
    "syntax",
    "syntax",
    "syntax",
    "syntax",
  ]);
});

test("an invisible character is named, and causes no other finding", () => {
  for (const [from, to, cause] of [
    ["name = ", "name =\u00a0", "U+00A0"],
    ["name = ", "name\u00a0= ", "U+00A0"],
    ["hosted", "\u00a0\u00a0hosted", "U+00A0"],
    ["true", "true\u202f", "U+202F"],
    ["hosted", "\ufeffhosted", "U+FEFF"],
    ["true\n", "true\n# a\rb\n", "carriage return"],
  ])
    expect(findings(HOSTED.replace(from, to))).toMatchObject([
      { rule: "syntax", message: expect.stringContaining(cause) },
    ]);
});

test("keys of an earlier Peryx are rewritten", () => {
  for (const text of [
    '[[index]]\nname = "a"\ncached = "https://example.com/simple/"\n',
    `${HOSTED}upload_token = "example"\n`,
  ]) {
    expect(names(text)).toEqual(["renamed-key"]);
    expect(names(applied(text, findings(text)[0].fix))).toEqual([]);
  }
});

test("deep nesting, long chains of layers and keys such as __proto__ are findings, not crashes", () => {
  expect(names(`port = ${"[".repeat(100_000)}`)).toContain("syntax");
  expect(names("__proto__ = 1\nconstructor = 2\n")).toEqual(["unknown-key", "unknown-key"]);
  expect(
    names(
      Array.from(
        { length: 20_000 },
        (_, at) => `[[index]]\nname = "i${at}"\nlayers = ["i${(at + 1) % 20_000}"]\n`,
      ).join(""),
    ),
  ).toEqual(["layer-cycle"]);
});

test("an excerpt hides the value of any unknown key, even one that every object has", () => {
  expect(maskedText(readConfig('constructor = "abc"\nother = "abc"'))).toBe('constructor = "•••"\nother = "•••"');
});

test.each([
  ["https://pypi.org/simple/", "https://pypi.org/simple/"],
  ["https://registry.example.com", "https://registry.example.com"],
  ["https://packages.example.com/abc/simple/", "https://packages.example.com••••••••••••"],
  ["http://[::1]:8080/abc", "http://[::1]:8080••••"],
])("an excerpt shows the URL %s as %s", (url, shown) => {
  const file = (address) => `[[index]]\nroute = "team/dev"\nupstream = [{ url = "${address}" }]`;
  expect(maskedText(readConfig(file(url)))).toBe(file(shown));
});

test.each([
  ["9223372036854775807", []],
  ["9_223_372_036_854_775_808", ["invalid-value"]],
  ["0x8000000000000000", ["invalid-value"]],
])("the largest whole number is that of Peryx: %s", (number, rules) => {
  const errors = lint(readConfig(`cache_ttl_secs = ${number}`)).filter(({ severity }) => severity === "error");
  expect(errors.map(({ rule }) => rule)).toEqual(rules);
});

test("a misspelt twin of a key is named, with no fix that would repeat the key", () => {
  expect(lint(readConfig("port = 1\nprt = 2"))).toMatchObject([
    { message: expect.stringContaining("`port`"), fix: undefined },
  ]);
});

test("an excerpt shows a miswritten boolean", () => {
  expect(maskedText(readConfig("[[index]]\nhosted = True"))).toContain("True");
});

test("a secret with dots in it, on a line of its own, is in no message or excerpt", () => {
  const config = readConfig(`${HOSTED}hidden1.hidden2.hidden3\n`);
  expect(lint(config)).toMatchObject([{ rule: "syntax" }]);
  expect(maskedText(config)).not.toContain("hidden");
});
