import { readFileSync } from "node:fs";
import { readConfig } from "../../core/policy/config";

const COMPLETE = readFileSync("test/fixtures/complete.peryx.toml", "utf8").replace(/^host.*\n/, "");
const INDEXES = COMPLETE.slice(COMPLETE.indexOf("[[index]]"));
const NAMES = [
  "own",
  "cache",
  "all",
  "images",
  "team/cache",
  "a b",
  "",
  "..",
  "é",
  "admin",
  "login/x",
  "upload",
  "v2",
  "a//b",
  "/a",
  "a.b~c",
  "first",
  "second",
];
const SPECIFIERS = [
  "",
  " ",
  ">=1",
  "1.0",
  "==1.*",
  ">=1.*",
  "~=1",
  "~=1.4.2",
  ">=1,",
  "<2, >1",
  ">=1 <2",
  "===1.0",
  "===x",
  "==1.0+local",
  ">1.0+local",
  "=>1",
  "!=1.0a1.post2.dev3",
  ">= v1!2.0-RC1",
  "==1.0a1.*",
  "^1.0",
  "*",
  "==1..0",
];
const TIMES = [
  "2027-01-01T00:00:00Z",
  "2027-01-01",
  "2027-02-30T00:00:00Z",
  "2027-01-01 10:00:00+02:00",
  "2027-01-01T00:00:00",
  "2027-01-01t00:00:00.5z",
];
const WORDS = [
  "wheel",
  "Wheel",
  "egg",
  "oci",
  "pypi",
  "npm",
  "audit",
  "no-fallback",
  "private_first",
  "read",
  "write",
  "ha",
  "none",
  "replica",
  "filesystem",
  "service-search",
  "cache_maintenance",
  "stdout",
  "yank",
  "manifest-push",
];
const URLS = [
  "http://127.0.0.1:3/",
  "127.0.0.1",
  "ftp://127.0.0.1/",
  "http://u@127.0.0.1:3/",
  "http://127.0.0.1:3/?q",
  "https://127.0.0.1:3",
  "http://",
];
const STRINGS = [...NAMES, ...SPECIFIERS, ...TIMES, ...WORDS, ...URLS].map((text) => JSON.stringify(text));
const OTHERS = [
  "0",
  "1",
  "-1",
  "59",
  "70000",
  "+5",
  "1_0",
  "01",
  "1e3",
  "1.5",
  "0b1",
  "5000000000",
  "true",
  "false",
  "True",
  "2027-01-01T00:00:00Z",
  "10:30",
  "[[1]]",
  "{}",
  "{ a = 1 }",
  '"\\e\\x41"',
  '"\\q"',
  "'''a'b'''",
  '"""a\\\n b"""',
  "text",
];
/** Peryx reads these on the server, or resolves them, so away from it they may fail where Docket rightly does not. */
const ON_THE_SERVER = /_(?:file|env)$|^host$|^netrc$|^sigstore|^attestation_(?:identity|claims)/;

function fitting(random, key, type) {
  const texts = { allow_versions: SPECIFIERS, expires_at: TIMES, url: URLS, artifact_url: URLS }[key] ?? NAMES;
  if (type.kind === "list")
    return `[${Array.from({ length: 1 + random.below(2) }, () => fitting(random, key, type.of)).join(", ")}]`;
  if (type.kind === "word") return JSON.stringify(random.pick(type.words));
  if (type.kind === "string") return JSON.stringify(random.pick(texts));
  return random.pick(
    {
      integer: ["0", "1", "3600", "6000000"],
      boolean: ["true", "false"],
      map: ['{ a = "first" }', "{}"],
      table: ["{}"],
    }[type.kind],
  );
}

function anyValue(random) {
  const single = () => random.pick(random.chance(0.6) ? STRINGS : OTHERS);
  return random.chance(0.2) ? `[${single()}]` : single();
}

const splice = (text, { start, end }, next) => text.slice(0, start) + next + text.slice(end);

function mutate(random, text) {
  const { keys, fields, scopes } = readConfig(text);
  const entry = random.pick(keys.filter(({ value, end }) => value.start > end));
  const field = fields.get(entry.table)?.[entry.key];
  const lines = text.split("\n");
  const line = random.below(lines.length);
  const kind = random.below(12);
  if (kind < 4) {
    const { table } = random.pick(scopes.filter((scope) => scope.table.origin === "header"));
    const [key, added] = random.pick([
      ...Object.entries(fields.get(table) ?? {}).filter(([name]) => !ON_THE_SERVER.test(name)),
      ["extra", { type: { kind: "boolean" } }],
    ]);
    return splice(text, { start: table.end, end: table.end }, `\n${key} = ${fitting(random, key, added.type)}\n`);
  }
  if (kind < 7 && field) return splice(text, entry.value, fitting(random, entry.key, field.type));
  if (kind < 8) return splice(text, entry.value, anyValue(random));
  if (kind < 10) return lines.toSpliced(line, 1).join("\n");
  if (kind < 11) return lines.toSpliced(line, 0, random.pick(lines)).join("\n");
  const at = random.below(text.length);
  return splice(
    text,
    { start: at, end: at + random.below(2) },
    random.pick([..."\"'[]{},.=# \n\t\\", "", "\r", "\r\n"]),
  );
}

/** A valid configuration with one to three changes, some harmless and some not. */
export function mutatedConfig(random) {
  let text = random.chance(0.5) ? COMPLETE : INDEXES;
  for (let changes = random.chance(0.7) ? 1 : 2 + random.below(2); changes > 0; changes--) text = mutate(random, text);
  return text;
}
