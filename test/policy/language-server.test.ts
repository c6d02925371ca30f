import { afterAll, expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { LspClient } from "../../scripts/tools/lsp-client";

const client = await new LspClient(process.execPath, ["dist/cli.js", "lsp", "--stdio"]).initialise();
afterAll(() => client.stop());

const BASE =
  '[[index]]\nname = "own"\nhosted = true\n\n[[index]]\nname = "cache"\nupstream = [{ name = "u", url = "https://example.com/" }]\n\n';
const ALL = `${BASE}[[index]]\nname = "all"\n`;
let count = 0;

/** Opens a text in which § marks the cursor. */
async function open(marked) {
  const uri = `file:///${count++}/peryx.toml`;
  const document = TextDocument.create(uri, "toml", 0, marked.replace("§", ""));
  const published = client.diagnostics(uri);
  await client.open(uri, document.getText());
  const position = document.positionAt(marked.indexOf("§"));
  const apply = (edits) => TextDocument.applyEdits(document, edits);
  return {
    uri,
    apply,
    diagnostics: await published,
    ask: (feature, more) => client.ask(feature, uri, { position, range: { start: position, end: position }, ...more }),
  };
}

const labels = async (marked) => (await (await open(marked)).ask("completion")).map(({ label }) => label);

test("a diagnostic has its range, rule and manual entry, and goes when the text is mended", async () => {
  const { uri, diagnostics } = await open('# 😀\nprot = "😀" x\n');
  expect(diagnostics).toMatchObject([
    {
      code: "unknown-key",
      severity: 1,
      range: { start: { line: 1, character: 0 }, end: { line: 1, character: 4 } },
      codeDescription: { href: expect.stringMatching(/docs\/rules\.md#L\d+$/) },
    },
    { code: "syntax", range: { start: { line: 1, character: 12 } } },
  ]);
  const next = client.diagnostics(uri);
  await client.change(uri, "port = 1");
  expect(await next).toEqual([]);
});

test("a file over 10 MB gets one message", async () => {
  expect((await open("x\n".repeat(5_000_001))).diagnostics).toMatchObject([
    { message: expect.stringContaining("over 10 MB") },
  ]);
});

test("a warning offers its fix, then a comment that suppresses it", async () => {
  const { uri, ask, apply } = await open(`${BASE}[index.policy]\n  block_projects = ["a,§ b"]\n`);
  const [fixed, ignored] = (await ask("codeAction", { context: { diagnostics: [] } })).map(({ edit }) =>
    apply(edit.changes[uri]),
  );
  expect(fixed).toContain('["a", "b"]');
  expect((await open(ignored)).diagnostics).toEqual([]);
});

test("keys are completed by role and ecosystem, without those already there", async () => {
  expect(await labels(`${BASE}§`)).toEqual(expect.arrayContaining(["route", "pins"]));
  for (const absent of ["name", "layers", "volatile"]) expect(await labels(`${BASE}§`)).not.toContain(absent);
  expect(await labels(`${ALL}§`)).toEqual(expect.arrayContaining(["layers", "upstream", "hosted"]));
  expect(await labels(`${ALL}layers = ["own"]\n[index.policy]\nfall§`)).toContain("fallback_mode");
  expect(await labels(`${BASE}[index.policy]\n§`)).not.toContain("fallback_mode");
  const oci = await labels(`${ALL}ecosystem = "oci"\npolicy = { § }\n`);
  expect([oci.includes("max_tags_per_repository"), oci.includes("allow_versions")]).toEqual([true, false]);
  expect(await labels(`${BASE}policy.§`)).toContain("block_projects");
  expect(await labels(`${BASE}[index.§`)).toEqual(expect.arrayContaining(["[index.policy]", "[[index.access_token]]"]));
  expect(await labels(`${BASE}# §`)).toEqual([]);
});

test("values and index names are completed, in a half-typed file too", async () => {
  expect(await labels(`broken ]\n${ALL}layers = ["own", §\n[index.policy]\n`)).toEqual(['"cache"']);
  expect(await labels(`${ALL}layers = ["own"]\nwrite_target = "§\n`)).toEqual(['"own"']);
  expect(await labels(`${ALL}ecosystem = §\n`)).toEqual(['"pypi"', '"oci"']);
  expect(await labels(`${ALL}hosted = t§`)).toEqual(["true", "false"]);
  const { ask, apply } = await open(`${BASE}policy = { block_package_types = ["w§"] }`);
  expect(apply([(await ask("completion"))[0].textEdit])).toContain('["wheel"] }');
});

test("hover gives a key's docs in a half-typed file, and never a secret", async () => {
  const hover = async (marked) => (await (await open(marked)).ask("hover")).contents.value;
  expect(await hover(`${BASE}[index.policy]\nallow_projects = [\nmin_release§_age_secs = 604800\nblock`)).toMatch(
    /7 days\n\nHides a file/,
  );
  expect(await hover(`${ALL}layers = ["ca§che"]`)).toContain("cached pypi index");
  expect(await hover(`${BASE}[[index.access_token]]\nsecret = "hid§den-example"`)).not.toContain("hidden-example");
});

test("inlay hints put bytes and seconds in words", async () => {
  const { ask } = await open(
    `${BASE}[index.policy]\nmax_file_size_bytes = 104_857_600\nmin_release_age_secs = 604800\nmax_project_size_bytes = 100000000\n`,
  );
  const hints = await ask("inlayHint", {
    range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
  });
  expect(hints.map(({ label }) => label)).toEqual(["100 MiB", "7 days", "about 95.4 MiB"]);
});

test("index names have an outline, a definition and references, and a rename keeps the route", async () => {
  const { uri, ask, apply } = await open(`${ALL}layers = ["o§wn", "cache"]\nwrite_target = 'own'\n`);
  expect((await ask("documentSymbol")).map(({ name, detail }) => `${name}: ${detail}`)).toEqual([
    "own: hosted pypi",
    "cache: cached pypi",
    "all: virtual pypi",
  ]);
  expect((await ask("definition")).range.start).toEqual({ line: 1, character: 7 });
  expect(await ask("references", { context: { includeDeclaration: true } })).toHaveLength(3);
  expect(apply((await ask("rename", { newName: "ours" })).changes[uri])).toMatch(
    /name = "ours"\nroute = "own"\n[\s\S]*\["ours", "cache"\]\nwrite_target = "ours"/,
  );
  await expect(ask("rename", { newName: "cache" })).rejects.toThrow("Another index");
  for (const newName of ["", "a/b", "a\x7f"]) await expect(ask("rename", { newName })).rejects.toThrow("A name");
});

test("a decision leads to the entry that made it, and not to a wildcard that its list does not know", async () => {
  const line = 'policy = { block_projects = ["evil-*", "Evil_Twin"], protected_names = ["b", "acme-*"] }';
  await open(`[[index]]\nname = "ruled"\nhosted = true\n${line}\n`);
  const entry = async (resource, rule) => {
    const decision = { repository: "ruled", resource, rule, reason: "project" };
    const { range } = await client.connection.sendRequest("docket/ruleOf", decision);
    return line.slice(range.start.character, range.end.character);
  };
  expect([await entry("evil-twin", "project-block-list"), await entry("acme-a", "protected-name")]).toEqual([
    '"Evil_Twin"',
    '"acme-*"',
  ]);
});
