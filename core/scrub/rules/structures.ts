import { BREAK, GUTTER, type Rule, type Span, tailRule } from "../rule";
import { strengthOf } from "./names";
import { mayBePassword } from "./passwords";
import { placed } from "./placed";
import { isPathOrUrl, isStandIn, looksRandom } from "./values";

const ENTRY = new RegExp(
  `\\r?\\n${GUTTER} {2,12}[\\w.-]{1,80}: {1,4}["'\x01]?([^\\s"'\x01\x02]{1,16384})["'\x01]?`,
  "y",
);
const CELL = /\s{0,40}(?:'([^'\n]{0,500})'|[\w.?$:-]{1,40}(?:\(\))?)\s{0,40}(?:,|\)(?:,\s{0,40}\()?)/y;
const MOST_ROWS = 500;

/** Every entry of a Kubernetes Secret is secret, whatever its name. */
function readSecretData(match: RegExpExecArray, text: string, found: Span[]): void {
  const around = (from: number, to: number): string[] => text.slice(Math.max(0, from), to).split("\n---");
  const manifest = `${around(match.index - 600, match.index).at(-1)}${around(match.index, match.index + 2000)[0]}`;
  if (!/kind: Secret\b/.test(manifest)) return;
  ENTRY.lastIndex = match.index + match[0].length;
  for (let rows = 0, entry = ENTRY.exec(text); entry && rows < MOST_ROWS; rows++, entry = ENTRY.exec(text)) {
    const value = entry[1] as string;
    const start = entry.index + entry[0].lastIndexOf(value);
    const secret = match[1] ? mayBePassword(value) : /^[A-Za-z0-9+/]{6,}={0,2}$/.test(value);
    if (secret && !isStandIn(value)) found.push({ start, end: start + value.length, class: "secret" });
  }
}

/** The values that an SQL statement inserts into a column whose name is a secret's. */
function readInsert(match: RegExpExecArray, text: string, found: Span[]): void {
  const secret = (match[1] as string).split(",").map((name) => /^(?:password|secret)$/.test(strengthOf(name) ?? ""));
  if (!secret.includes(true)) return;
  CELL.lastIndex = match.index + match[0].length;
  for (let count = 0, cell = CELL.exec(text); cell && count < MOST_ROWS; count++, cell = CELL.exec(text)) {
    const value = cell[1] ?? "";
    const start = cell.index + cell[0].indexOf("'") + 1;
    if (secret[count % secret.length] && written(value))
      found.push({ start, end: start + value.length, class: "password" });
  }
}

const Q = "[\"'\x01\x02]";
const INSIDE = "[^\\n\"'\x01\x02]";
const written = (value: string): boolean => value.length >= 4 && !isStandIn(value) && !isPathOrUrl(value);

/** Secrets whose name is not beside them: in a pair, a block, a manifest or an SQL statement. */
export const structures: Rule[] = [
  // auth=("user", "…")
  tailRule(
    "password",
    ["auth=", "auth =", "auth:"],
    new RegExp(
      `auth ?[=:] ?[([](?:[\\w.]{1,40}|${Q}${INSIDE}{1,200}${Q}), ?${Q}(${INSIDE}{4,128})(?=${Q} ?[)\\],])`,
      "iy",
    ),
    (value) => mayBePassword(value) || (written(value) && /^[a-z-]{8,}$/.test(value)),
  ),
  // Java's key stores take a password as characters.
  placed(
    [".tochararray("],
    /\.toCharArray\(\)(?<=\.(?:load|init|getKey|store)\([^\n]{1,80}["\x01]([^"\x01\n]{4,80})["\x01]\.toCharArray\(\))/dy,
    written,
  ),
  {
    triggers: ["insert into "],
    pattern: /insert into [^\s(]{1,80} ?\(([^()]{1,600})\)\s{1,40}values\s{0,40}\(/iy,
    read: readInsert,
  },
  // A Terraform variable's default
  tailRule(
    "secret",
    ["variable "],
    new RegExp(
      `variable ${Q}([\\w-]{1,80})${Q} \\{[^{}]{0,400}?(?:${BREAK}| )default {0,12}= ${Q}(${INSIDE}{4,512})`,
      "y",
    ),
    (value, match) => {
      const strength = strengthOf(match[1] as string);
      return !!strength && written(value) && (strength === "password" || strength === "secret" || looksRandom(value));
    },
  ),
  { triggers: ["data:", "stringdata:"], pattern: /(?<!\w)(?:data|(stringData)):(?=\r?\n)/y, read: readSecretData },
];
