import { BREAK, GUTTER, lineBefore, type Rule, type Span, WIDE_BREAK } from "../rule";
import { readMembers } from "./members";
import { strengthOf } from "./names";
import { isLikelyPassword, isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";

/** The line is read twice, since what looks like a gutter may be the start of the value. */
const LINES = [WIDE_BREAK, BREAK].map(
  (start) => new RegExp(`${start}([^\\s"]{4,4096}?(?: [a-z]{3,12}){0,8})%?(?=[ \\t]{0,8}(?:$|[\\r\\n"]))`, "y"),
);
const FILE_LINE = new RegExp(`\\r?\\n${GUTTER}[ \\t]{0,8}(?![$%>] |cat )([^\\r\\n]{1,600})`, "y");
const MOST_LINES = 20;
const CODE_OR_PUBLIC = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|h|sh|md|html|log|pub|lock|sql|example)$/;

/** What a command prints alone on the next line. */
function readAnswer(match: RegExpExecArray, text: string, found: Span[], accept = isLikelyPassword): void {
  // The output of a later command, or the next line of a program
  if (/&& (?!echo$)|; (?!echo$)\S|[^\d]> ?\S|[;{,]$/.test(match[0].replace(/(["'\x01]).*\1/, ""))) return;
  for (const pattern of LINES) {
    pattern.lastIndex = match.index + match[0].length;
    const value = pattern.exec(text)?.[1]?.replace(/^\x01(.*)\x01$/, "$1") ?? "";
    if (!looksLikeKey(value) && !accept(value)) continue;
    const start = text.lastIndexOf(value, pattern.lastIndex - value.length);
    found.push({ start, end: start + value.length, class: "secret" });
    return;
  }
}

function readFile(match: RegExpExecArray, text: string, found: Span[]): void {
  const path = match[1] as string;
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/(?<=.)\.(?:txt|json|ya?ml|toml|conf|cfg|ini)$/, "");
  const strength = strengthOf(name);
  const holdsSecrets =
    (strength && strength !== "weak") || /\/\.?secrets?\//.test(path) || /userlist$|\.key$/.test(name);
  if (!holdsSecrets || CODE_OR_PUBLIC.test(path) || name === "passwd") return;
  // A file called "auth" or "token" is as likely to be configuration.
  const sure = strength !== "token" || name !== "auth" || path.endsWith(".txt");
  const mayBe = sure ? mayBePassword : isSurelyPassword;
  readAnswer(match, text, found, (value) => mayBe(value) && !/^[A-Z][a-z]+$/.test(value));
  FILE_LINE.lastIndex = match.index + match[0].length;
  for (let lines = 0, line = FILE_LINE.exec(text); line && lines < MOST_LINES; lines++, line = FILE_LINE.exec(text)) {
    const content = line[1] as string;
    if (/\b(?:cat|head|tail|type|less|more|get-content) /i.test(content)) return;
    const password = /(?:^|\s)[\w.@-]{2,60}:([^\s:/]{5,128})$/.exec(content)?.[1] ?? "";
    if (mayBe(password) && !/^\d+$/.test(password))
      found.push({ start: FILE_LINE.lastIndex - password.length, end: FILE_LINE.lastIndex, class: "password" });
    readMembers(
      content,
      FILE_LINE.lastIndex - content.length,
      found,
      ({ value, quoted, place }) =>
        (looksLikeKey(value) ||
          isSurelyPassword(value) ||
          ((quoted ? place > 0 : value === content && lines === 1) && mayBe(value))) &&
        "secret",
    );
  }
}

const REST = "[^\\r\\n]{0,240}(?=\\r?\\n)";
/** Commands that print nothing but a secret. */
const PRINTERS = [
  "auth token",
  "auth:token",
  "access-token",
  "get-login-password",
  "op read ",
  "pass show ",
  "-generic-password",
  "-internet-password",
  "secret-tool lookup",
  "secrets versions access",
  "secret show",
  "secrets get ",
  "get secret ",
  "get-secret-value",
  "--with-decryption",
  "openssl rand ",
  "/dev/urandom",
  "pwgen ",
  "genkey",
  "genpsk",
  "rails secret",
  "secrets.token_",
  "generate_key()",
  "random_secret_key()",
  "randomBytes(",
];
const NAMERS = ["echo ", "printenv ", "-field=", " -raw ", "config:get ", "config get ", "configure get "];

/** Output with no name beside it, which the command above it gives away. */
export const printed: Rule[] = [
  {
    triggers: PRINTERS,
    pattern: new RegExp(`(?:${PRINTERS.map((command) => command.replace(/[.()]/g, "\\$&")).join("|")})${REST}`, "y"),
    read(match: RegExpExecArray, text: string, found: Span[]): void {
      const inProgram = /^\S*(?:\(|token_)/.test(match[0]) && !/ -[ec] /.test(lineBefore(text, match.index, 120));
      const onlyLists = match[0].startsWith("get secret ") && !/jsonpath|base64|template/.test(match[0]);
      if (!inProgram && !onlyLists) readAnswer(match, text, found);
    },
  },
  {
    triggers: NAMERS,
    pattern: new RegExp(
      `(?:echo (?:-n )?["\x01]?\\$(?:\\{|env:)?|${NAMERS.slice(1).join("|")})([\\w.-]{3,80})${REST}`,
      "y",
    ),
    read(match: RegExpExecArray, text: string, found: Span[]): void {
      if ((strengthOf(match[1] as string) ?? "weak") !== "weak") readAnswer(match, text, found);
    },
  },
  {
    triggers: ["cat ", "head ", "tail ", "type ", "less ", "more ", "get-content "],
    pattern:
      /(?<![\w-])(?:cat|head|tail|type|less|more|Get-Content) (?:-\w{1,4} (?:\d{1,4} )?)?([\w~$./\\:-]{4,200})(?:(?:;| &&) echo)? ?(?=\r?\n)/y,
    read: readFile,
  },
];
