import { lineBefore, type Rule, type Span } from "../rule";
import { classOf, strengthOf } from "./names";
import { isCoinage, isLikelyPassword, isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import { placed } from "./placed";
import { isHashOrId, isPathOrUrl, looksRandom } from "./values";

const ROW = /\r?\n([^\n]{1,1000})/y;
const MOST_ROWS = 500;
const NAME_CELL = /\|[ *`]{0,40}([\w .-]{0,48})$/;
/** What a cell holds, without its marks, a user's name before it, or a remark after it. */
const CONTENT = /^\s*(?:\S+ \/ )?(\*\*)?["`\x01]?([^\s"`\x01]+?)(?:["`\x01]|\1(?: \([\w ]+\))?\s*$)/;
const SECRET_HEADING = /(?:password|secret|token|key)\W*$/i;
/** Over cells that hold a user's name, a slash and a password. */
const PAIR_HEADING = /(?:login|credentials?)\W*$/i;
/** Code has tabs, semicolons and runs of spaces too, so these count only between plain headings. */
const LOOSE_SEPARATOR = /^\w+(?: \w+)?(\t|;(?! )| {2})/;

const contentOf = (cell: string): string => CONTENT.exec(cell)?.[2] ?? "";

/** A column of CSV, Markdown or a tool's output whose heading names a secret. */
function readColumn(match: RegExpExecArray, text: string, found: Span[]): void {
  const before = lineBefore(text, match.index, 200).replace(/.*"/, "");
  const headed = match[0] + match[1];
  const line = before + headed;
  const mark = match[2] ?? /[,|](?=[^,|]*$)/.exec(before)?.[0] ?? LOOSE_SEPARATOR.exec(line)?.[1];
  if (!mark || !/^[\w\s,|;.:/+*-]*$/.test(before)) return;
  const separator = mark === "  " ? / {2,}/ : mark;
  const headings = line.trimEnd().split(separator);
  const column = before.split(separator).length - 1;
  const heading = headings[column] ?? "";
  const pairs = PAIR_HEADING.test(heading);
  const strength = pairs ? "password" : SECRET_HEADING.test(heading) && strengthOf(heading);
  if (!strength || strength === "weak") return;
  ROW.lastIndex = match.index + headed.length;
  for (let rows = 0, row = ROW.exec(text); row && rows < MOST_ROWS; rows++, row = ROW.exec(text)) {
    const written = row[1] as string;
    if (rows === 0 && /--[+|-]|\| ?:?--/.test(written) && !/[A-Za-z]{2}/.test(written.slice(-12))) continue;
    const cells = written.split(separator);
    const cell = cells[column] as string;
    // The next heading reads its own rows.
    if (cells.length < headings.length || SECRET_HEADING.test(cell)) return;
    const slash = cell.indexOf(" / ");
    if (pairs && slash < 0) {
      if (PAIR_HEADING.test(cell)) return;
      continue;
    }
    const from = row[0].length - written.length + cells.slice(0, column).join(mark).length;
    for (const value of (pairs || slash < 0 ? [cell] : [cell.slice(0, slash), cell]).map(contentOf)) {
      if (!(strength === "password" ? mayBePassword(value) : looksRandom(value)) || isPathOrUrl(value)) continue;
      const start = row.index + row[0].indexOf(value, from);
      found.push({ start, end: start + value.length, class: classOf(strength) });
    }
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
    const value = contentOf(cell);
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
    // The rest of the line is only looked at, so that its other headings are tried too.
    pattern:
      /(?:password|secret|token|key|login|credentials?)(?<=[,|].{1,40}|(?:^|\n|\w(?:[\t;]| {2,40}))\w{1,30})(?=(\*{0,2}(?: {0,40}([,|])[\w ,|*-]{0,200}|(?:[\t;]| {2})[\w \t;-]{0,200})? {0,40})\r?\n)/iy,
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
