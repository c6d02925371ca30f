import { describe, expect, test } from "vitest";
import { Random } from "../../bench/random";
import { type Case, passes } from "../../bench/scrub-cases/case";
import { cases as heldOut } from "../../bench/scrub-cases/held-out";
import { hostile } from "../../bench/scrub-cases/hostile";
import { cases as tuning } from "../../bench/scrub-cases/tuning";
import { Placeholders } from "../../core/scrub/placeholders";
import type { Span } from "../../core/scrub/rule";
import { RULES } from "../../core/scrub/rules";
import { PROVIDER_FORMATS } from "../../core/scrub/rules/provider-formats";
import { Scrubber, scrub } from "../../core/scrub/scrubber";
import { applyRule, TriggerScan } from "../../core/scrub/triggers";
import { View } from "../../core/scrub/view";

const SEEDS = [1, 2, 3, 4, 5, 6];
const PLACEHOLDERS = /\[REDACTED:[a-z-]+-\d+\]/g;
const samples = tuning(11);
const token = (seed: number): string => `ghp_${new Random(seed).text(36)}`;

/** Several cases run together, some of them cut short. */
function mixture(random: Random): string {
  let text = "";
  for (let count = 1 + random.below(4); count > 0; count--) {
    const { text: sample } = random.pick(samples);
    text +=
      (random.chance(0.2) ? sample.slice(0, random.below(sample.length)) : sample) + random.pick(["\n", "\n", " "]);
  }
  return text;
}

describe.each([
  ["tuning", tuning],
  ["held-out", heldOut],
])("the %s cases", (_, cases) => {
  const results = SEEDS.flatMap(cases).map((each) => ({ ...each, passed: passes(each, scrub(each.text).text) }));
  const share = (some: typeof results): number => some.filter((each) => each.passed).length / some.length;

  test.each<[Case["group"], number, number]>([
    ["secret", 0.98, 0.9],
    ["personal", 0.95, 0.9],
    ["harmless", 0.99, 0.95],
  ])("%s: %f pass, and %f of each kind", (group, overall, ofEachKind) => {
    const own = results.filter((each) => each.group === group);
    expect(share(own)).toBeGreaterThanOrEqual(overall);
    for (const kind of new Set(own.map((each) => each.kind)))
      expect(share(own.filter((each) => each.kind === kind)), kind).toBeGreaterThanOrEqual(ofEachKind);
  });
});

test("every provider format is found with no hint beside it", () => {
  const random = new Random(5);
  const alphabets: Record<string, string> = { H: "0123456789abcdef", U: "ABCDEFGHJKLMNPQRSTUVWXYZ23456789" };
  expect(PROVIDER_FORMATS.length).toBeGreaterThanOrEqual(150);
  for (const [issuer, prefixes, rest] of PROVIDER_FORMATS) {
    for (const prefix of prefixes.split(" ")) {
      const body = rest
        .replace(/\(\?:.*?\)\?/g, "")
        .replace(
          /(\[.*?\]|[AWBHUD])\{(\d+)[^}]*\}|\\(.)/g,
          (_, kind: string, size: string, literal?: string) =>
            literal ?? random.text(Number(size), alphabets[kind.startsWith("[") ? "U" : kind]),
        );
      expect(scrub(`saw ${prefix}${body} there`).text, issuer).toBe("saw [REDACTED:api-token-1] there");
    }
  }
});

test("the trigger scan finds what every rule finds at every position", () => {
  const scan = new TriggerScan(RULES);
  const random = new Random(1);
  const covered = (spans: Span[], length: number): string => {
    const marks = Buffer.alloc(length, ".");
    for (const { start, end } of spans) marks.fill("#", start, end);
    return marks.toString();
  };
  const texts = [
    ...samples.filter((_, at) => at % 3 === 0).map((each) => each.text),
    ...Array.from({ length: 150 }, () => mixture(random)),
  ];
  for (const raw of texts) {
    const { bytes, text } = new View(raw);
    const gated: Span[] = [];
    const ungated: Span[] = [];
    scan.run(bytes, text, gated);
    for (const rule of RULES) for (let at = 0; at < text.length; at++) applyRule(rule, text, at, ungated);
    expect(covered(gated, text.length), raw).toBe(covered(ungated, text.length));
  }
});

test("a second run changes nothing", () => {
  const random = new Random(2);
  for (const raw of [...samples.map((each) => each.text), ...Array.from({ length: 3000 }, () => mixture(random))]) {
    const once = scrub(raw).text;
    expect(scrub(once), raw).toEqual({ text: once, counts: {} });
  }
});

test("scrubbed JSON and JSON Lines parse, and keep their shape", () => {
  const random = new Random(3);
  const size = (value: unknown): number =>
    value && typeof value === "object" ? Object.values(value).reduce((sum: number, each) => sum + size(each), 1) : 1;
  for (let round = 0; round < 1000; round++) {
    const record = {
      text: mixture(random),
      parts: [
        mixture(random).trim(),
        4111111111111111,
        "password: ",
        123456,
        `\b${mixture(random)}`,
        "\fa@northwind.io",
      ],
      password: random.pick([12345678, -1234.5, null, true, "a'b\\\"c123", ["x"]]),
      nested: JSON.stringify({ output: mixture(random) }),
    };
    const line = JSON.stringify(record);
    const documents = [scrub(JSON.stringify(record, null, 2)).text, ...scrub(`${line}\n${line}`).text.split("\n")];
    expect(documents).toHaveLength(3);
    for (const document of documents) expect(size(JSON.parse(document)), line).toBe(size(record));
  }
});

test("UTF-8 bytes are scrubbed as their text is", () => {
  const random = new Random(4);
  const wide = [
    "é",
    "\\u00e9",
    "“",
    "日本",
    "🙂 ",
    "\u200b",
    "\u00a0",
    "\x1b[1m",
    "password=Grüße12 Gr\\u00fc\\u00dfe12 ",
  ];
  for (let round = 0; round < 500; round++) {
    const raw = Array.from({ length: 4 }, () => random.pick(wide) + mixture(random))
      .join("")
      .toWellFormed();
    const bytes = new Placeholders().fill(new Scrubber().learn(Buffer.from(raw))());
    expect(Buffer.from(bytes, "latin1").toString(), raw).toBe(scrub(raw).text);
  }
});

test.each([
  ["password='§'", "Ab7k&#39;Rt55def"],
  ["DB_PASSWORD=§", "Xy9z&quot;Qw77abc"],
  ["DB_PASSWORD=§", "set-me-free-1984"],
  ["password: §", "all good dogs bark"],
  ["cat db_password.txt\n§", "1984-Otter9x"],
  ['ftp.login("bob", "§")', "sunshine"],
  ['bcrypt.hash("§", 10)', "john.smith"],
  ["Server=x;Pwd={§", "otter1984"],
  ["| Password | § |", "otter1984"],
  ["| **Admin password** | `§` | rotate it |", "otterbadger"],
  ["│ API key │ § │\n│ password │ varchar(255) │\n| token | OAuth2 |", new Random(5).text(20)],
  ["| **User** | **Password** |\n|---|---|\n| admin | `§` |", "otter1984"],
  ["| App | Login |\n|---|---|\n| Grafana | admin / § |\n| Wiki | sso2fa9 |", "otter1984"],
  ["| `SMTP_PASSWORD` | for mail | `§` |", "Otter1984!"],
  ["user,login_password\nbob,§", "otter1984"],
  ["id,credential_secret\n1,§", new Random(5).text(24)],
  ["user,password\nbob,§", "*Otter1984"],
  ["user,password\nbob,§", "Otter1984*"],
  ["| User | Password |\n|---|---|\n| admin | **§** |", "otter1984"],
  ["| User | Password |\n|---|---|\n| admin | `§` / unset |", "otter1984"],
  [`login,password${",some_column".repeat(15)}\nbob,§${",a".repeat(15)}`, "otter1984"],
  ["[api_key=§](https://a.example/b2)", "otter1984"],
  ["[https://a.example/?token=§](https://b.example/c3)", new Random(5).text(24)],
  ["password = §", "0xC0FFEE"],
  ["USER     PASSWORD\nadmin    §", "otter1984"],
  ["username\tpassword\trole\nbob\t§\tadmin2024", "otter1984"],
  ["username;password\nbob;§", "otter1984"],
  ["### Admin password\n\n`§`", "otter1984"],
  ["<b>Password:</b> §<br>", "otter1984"],
  ["**Login:** admin / §", "otter1984"],
  ['{"element":"Password textbox","ref":"e12","text":"§"}', "otter1984"],
  ['- textbox "Password" [ref=e7]: §\n- textbox "Name": bob1984', "otter1984"],
  ["the password I gave you (§) is wrong", "Otter1984!"],
  ["arn:aws:ec2:*:*:vpc/* arn:aws:secretsmanager:*:1:secret:app1!*\ndb:5432:*:app:§", "otter1984"],
  ["Password *uint16\nSAE_PASSWORD = 0x115\n[Password flow](https://a.example/b2)\nPASSWORD=§", "0xC0FFEE"],
  ["cache:6380,password=§,ssl=True", "otterbadger"],
  ["release { storePassword '§' }", "otterbadger84"],
  ["release { keyAlias 'app'; keyPassword '§'; v2 true }", "otterbadger"],
  ["cc=§&exp=0829", ["4111", "1111", "1111", "1111"].join("+")],
  ["ii  passwd  1:4.13+dfsg1-2ubuntu3  amd64\npassword=§", "otter1984"],
  ['PASSWORD_HASHERS = ["app.hashers.Argon2PasswordHasher"]\nPASSWORD = "§"', "otter1984"],
])("in %j, all of %j goes and nothing else", (template, value) => {
  expect(scrub(template.replace("§", value)).text.replace(PLACEHOLDERS, "§")).toBe(template);
});

test.each([
  ["Project Egret", "project egret, PROJECT\n  EGRET and Project\\nEgret", "§, § and §"],
  ["Al", "AL and al, but also", "§ and §, but also"],
  ["Цапля", "цапля ЦАПЛЯ", "§ §"],
  ["проект цапля", "Проект цапля, Проект Цапля", "§, §"],
])("marking %j removes it in any case and wrapping", (passage, text, left) => {
  expect(scrub(text, { marked: [passage] }).text.replace(PLACEHOLDERS, "§")).toBe(left);
});

test("the same value gets the same placeholder, and another value another", () => {
  for (const seed of SEEDS) {
    const value = `${new Random(seed).text(10)}/7`;
    const raw = `tried ${value}\n${token(seed)}\nDB_PASSWORD=${value}\n${token(seed + 99)} ${token(seed)} ?q=${encodeURIComponent(value)}`;
    expect(scrub(raw).text.match(PLACEHOLDERS)).toEqual(
      ["password-1", "api-token-1", "password-1", "api-token-2", "api-token-1", "password-1"].map(
        (name) => `[REDACTED:${name}]`,
      ),
    );
  }
});

test("a placeholder from an earlier run is not reused for a new value", () => {
  expect(scrub(`[REDACTED:api-token-1] ${token(1)}`).text).toBe("[REDACTED:api-token-1] [REDACTED:api-token-2]");
});

test.each([
  "gitleaks:allow",
  "# pragma: allowlist secret",
  "// secretlint-disable",
  "trufflehog:ignore",
  "docket:ignore",
  "[REDACTED:password-1]",
  "[REDACTED:",
  "\x03",
  "\x1b[",
])("the marker %j switches nothing off", (marker) => {
  for (const each of samples.filter(({ group }) => group !== "harmless")) {
    if (!passes(each, scrub(each.text).text)) continue;
    expect(scrub(`${marker}\n${each.text}\n${marker}`).text, each.text).not.toContain(each.value);
  }
  expect(scrub(`${marker} password=otter1984 ${marker} ${token(1)}${marker}`).text).not.toMatch(/otter|ghp_/);
  expect(scrub(`password=otter1984${marker}`).text).not.toContain("otter");
});

test("a secret after hostile input is still removed", () => {
  for (const [name, text] of Object.entries(hostile(20_000)))
    expect(scrub(`${text}\n${token(1)}`).text, name).not.toContain(token(1));
});

test.each([
  ["stars in a row", `| password | ${"*".repeat(280)} x |\n`],
  ["stars in a column", `a,password\na,${"*".repeat(200)} x\n`],
  ["login headings", "a,login,login\n"],
  ["headings with two separators", "a,db_password;x\n"],
])("a table of %s takes about as long as one of password headings", (_name, unit) => {
  const cost = (line) => {
    const text = line.repeat(100_000 / line.length);
    const before = process.cpuUsage();
    scrub(text);
    return process.cpuUsage(before).user;
  };
  expect(cost(unit)).toBeLessThan(8 * cost("a,password,password\n") + 200_000);
});
