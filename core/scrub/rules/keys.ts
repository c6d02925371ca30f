import { type Rule, type Span, tailRule } from "../rule";

/** One line of a key's body, after whatever a tool put in front: a line number, a diff marker, a file name, a quote. */
const BODY_LINE =
  /[ \t"'\x01\x02,+\\;]{0,8}(?:\r?\n){1,2}[^\n]{0,120}?(?<![A-Za-z0-9/])([A-Za-z0-9+/=]{16,4096}|[A-Za-z0-9+/]{0,15}={1,2}|(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{1,80}|(?=\r?\n))(?=[ \t"'\x01\x02,+\\;]{0,8}(?:\r?\n|$)|["'\x01\x02])|[ \t]{0,4}([A-Za-z0-9+/=]{16,16384})/y;
const FOOTER = /[^-]{0,160}(?:-(?!-)[^-]{0,80}){0,2}-{4,6} ?END[ \w]{0,40}-{4,5}/y;

/** Follows the body line by line, so that a key cut off before its footer still goes, and the text after it stays. */
function readPem(match: RegExpExecArray, text: string, found: Span[]): void {
  let end = 0;
  BODY_LINE.lastIndex = match.index + match[0].length;
  for (
    let lines = 0, line = BODY_LINE.exec(text);
    line && lines < (end ? 500 : 8);
    lines++, line = BODY_LINE.exec(text)
  ) {
    if (/[A-Za-z0-9+/]{16}/.test(line[1] ?? line[2] ?? "") || (end && line[1])) end = BODY_LINE.lastIndex;
    if (line[0].includes("-----END")) break;
  }
  if (!end) return;
  FOOTER.lastIndex = end;
  found.push({ start: match.index, end: FOOTER.test(text) ? FOOTER.lastIndex : end, class: "private-key" });
}

/** A footer whose header was cut off, as by `tail`. */
function readPemTail(match: RegExpExecArray, text: string, found: Span[]): void {
  const lines = text.slice(Math.max(0, match.index - 8000), match.index).split("\n");
  let start = match.index - (lines.pop() as string).length;
  let first = 0;
  for (const [index, line] of lines.reverse().entries()) {
    const body = (index === 0 ? /[A-Za-z0-9+/=]{2,}\r?$/ : /[A-Za-z0-9+/]{60,}\r?$/).exec(line.slice(-120));
    if (!body) break;
    start -= line.length + 1;
    if (index > 0) first = start + line.length - body[0].length + 1;
  }
  if (first) found.push({ start: first - 1, end: match.index + match[0].length, class: "private-key" });
}

export const keys: Rule[] = [
  {
    triggers: ["-----begin", "---- begin"],
    pattern: /----[- ]BEGIN(?:[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?| OpenVPN [\w -]{3,30}? key(?: V1)?)[- ]----/y,
    read: readPem,
  },
  { triggers: ["-----end"], pattern: /-----END[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?-----/y, read: readPemTail },
  tailRule(
    "private-key",
    ["private-lines:"],
    /Private-Lines: \d{1,3}\r?\n((?:[^\n]{0,12}[A-Za-z0-9+/=]{4,80}(?:\r?\n|$|(?=["\x01]))){1,200}(?:[^\n]{0,12}Private-MAC: \w{1,128})?)/y,
  ),
  tailRule(
    "private-key",
    ["<p>", "<q>", "<d>", "<dp>", "<dq>", "<inverseq>"],
    /<(?:[PQD]|D[PQ]|InverseQ)>([A-Za-z0-9+/]{40,2048}={0,2})(?=<)/y,
  ),
  tailRule("private-key", ["age-secret-key-"], /AGE-SECRET-KEY-1[0-9A-Z]{50,70}/y),
  tailRule("private-key", ["b3BlbnNzaC1rZXktdjE"], /b3BlbnNzaC1rZXktdjE[A-Za-z0-9+/=]{20,16384}/y),
  tailRule(
    "jwt",
    ["eyj", "eyai", "ewog", "ewoj", "ew0k"],
    /(?<![A-Za-z0-9]|eyJ[\w-]{0,64})e(?:yJ|yAi|wo[gJ]|w0K)[\w-]{8,4096}={0,2}\.(?:[\w-]{2,16384}={0,2}|(?=\.))\.[\w-]{0,4096}(?:\.[\w-]{8,16384}\.[\w-]{8,128})?/y,
  ),
];
