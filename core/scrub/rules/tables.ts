import { lineBefore, type Rule, type Span } from "../rule";
import { type Strength, strengthOf } from "./names";
import { isCoinage, isLikelyPassword, isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import { placed } from "./placed";
import { isHashOrId, isPathOrUrl, looksRandom } from "./values";

const ROW = /\r?\n([^\n]{1,1000})/y;
const MOST_ROWS = 500;
const NAME_CELL = /\|[ *`]{0,40}([\w .-]{0,48})$/;
/** What a cell holds, without its marks, a user's name before it, or a remark after it. */
const CONTENT = /^\s*(?:\S+ \/ )?\**["`\x01]?([^\s"`\x01]+?)(?:["`\x01]|\**(?: \([\w ]+\))?\s*$)/;
/** Code has tabs, semicolons and runs of spaces too, so these count only between plain headings. */
const LOOSE_SEPARATOR = /^\w+(?: \w+)?(\t|;(?! )| {2})/;

const classOf = (strength: Strength): "password" | "secret" => (strength === "password" ? "password" : "secret");

/** A column of CSV, Markdown or a tool's output whose heading names a secret. */
function readColumn(match: RegExpExecArray, text: string, found: Span[]): void {
  const before = lineBefore(text, match.index, 200).replace(/.*"/, "");
  const line = before + match[0];
  const mark = match[1] ?? /[,|](?=[^,|]*$)/.exec(before)?.[0] ?? LOOSE_SEPARATOR.exec(line)?.[1];
  if (!mark || !/^[\w\s,|;.:/+*-]*$/.test(before)) return;
  const separator = mark === "  " ? / {2,}/ : mark;
  const headings = line.trimEnd().split(separator);
  const column = before.split(separator).length - 1;
  const heading = headings[column] ?? "";
  const pairs = /login|credential/i.test(heading);
  const strength = pairs ? "password" : strengthOf(heading);
  if (!strength || strength === "weak") return;
  ROW.lastIndex = match.index + match[0].length;
  for (let rows = 0, row = ROW.exec(text); row && rows < MOST_ROWS; rows++, row = ROW.exec(text)) {
    const written = row[1] as string;
    if (rows === 0 && /--[+|-]|\| ?:?--/.test(written) && !/[A-Za-z]{2}/.test(written.slice(-12))) continue;
    const cells = written.split(separator);
    const cell = cells[column] as string;
    if (cells.length < headings.length || /(?:password|secret|token|key)\W*$/i.test(cell)) return;
    const value = pairs && !cell.includes(" / ") ? "" : (CONTENT.exec(cell)?.[1] ?? "");
    if (!(strength === "password" ? mayBePassword(value) : looksRandom(value)) || isPathOrUrl(value)) continue;
    const start =
      row.index + row[0].indexOf(value, row[0].length - written.length + cells.slice(0, column).join(mark).length);
    found.push({ start, end: start + value.length, class: classOf(strength) });
  }
}

/** A row in which one cell names a secret, and a later one holds it. The further the cell, the more it must look like one. */
function readRow(match: RegExpExecArray, text: string, found: Span[]): void {
  const [whole, noun = "", rest = ""] = match;
  const name = NAME_CELL.exec(lineBefore(text, match.index, 90))?.[1];
  const strength = name === undefined ? undefined : strengthOf(name + noun);
  if (!strength || strength === "weak") return;
  let at = match.index + whole.length - rest.length;
  for (const [position, cell] of rest.split("|", 4).entries()) {
    const value = CONTENT.exec(cell)?.[1] ?? "";
    const key = looksLikeKey(value) && !(position > 0 && isHashOrId(value));
    const chosen =
      position > 0 ? isSurelyPassword(value) : isLikelyPassword(value) || (cell.includes("`") && isCoinage(value));
    const start = at + cell.lastIndexOf(value);
    if (key || (strength !== "token" && chosen && !isHashOrId(value)))
      found.push({ start, end: start + value.length, class: classOf(strength) });
    at += cell.length + 1;
  }
}

export const tables: Rule[] = [
  {
    triggers: ["password", "secret", "token", "key", "login", "credential"],
    pattern:
      /(?:password|secret|token|key|login|credentials?)(?<=[,|].{1,40}|(?:^|\n|\w(?:[\t;]| {2,40}))\w{1,30})\*{0,2}(?: {0,40}([,|])[\w ,|*-]{0,200}|(?:[\t;]| {2})[\w \t;-]{0,200})? {0,40}(?=\r?\n)/iy,
    read: readColumn,
  },
  {
    triggers: ["pass", "pwd", "secret", "token", "key"],
    pattern:
      /(pass(?:word|wd|phrase)?|pwd|secret|token|key)[*`:]{0,4}(?: \([\w ]{1,24}\))? {0,60}\|(?!\|)(?=([^\r\n]{5,300}))\2/iy,
    read: readRow,
  },
  // A label as a heading, in bold, before a row of dots, or as a line's first field
  placed(
    ["password"],
    /password(?:(?<=# [\w ]{8,40})(?:\r?\n){1,2}|:<\/\w{1,6}> ?| ?\.{4,60} ?|(?<=(?:^|\n)\w{8,30})[,;])`?([^\s`<,;]{6,80})(?=`?(?:$|[\r\n<"]))/diy,
  ),
];
