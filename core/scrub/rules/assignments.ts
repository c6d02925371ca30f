import { BREAK, GUTTER, lineBefore, QUOTES, type Rule, type Span } from "../rule";
import { isSecret, type Join } from "./assigned-values";
import { strengthOf } from "./names";
import { endOf, valueAt } from "./value-at";
import { isHashOrId, looksLikePassword, looksRandom } from "./values";

const KEYWORDS = [
  "pass",
  "pw",
  "pswd",
  "secret",
  "token",
  "key",
  "auth",
  "cred",
  "psk",
  "pin",
  "sig",
  "salt",
  "sess",
  "sid",
  "_pat",
  "pepper",
  "bearer",
];
const Q = `[${QUOTES}]`;

/** The ways from the end of a name to its value. Each is a group, so that the match tells which it was. */
const JOINS = [
  // name="X" value="…", {"name": "X", "value": "…"}, and the same on two lines of YAML
  `${Q}?,?[ \\t]{0,4}(?:${BREAK})?${Q}?(?:[vV]alue|ParameterValue|default)${Q}?[ \\t]{0,2}[:=][ \\t]{0,2}`,
  // an XML element, or a property list's pair
  `(?:</(?:key|name)>\\s{0,40}<(?:string|value)|${Q}?)>(?:<!\\[CDATA\\[|${BREAK}(?=[^<\\s]{1,200}${BREAK}</))?(?=[^<\\n]{1,4096}(?:(?:${BREAK})?</|\\]\\]>))`,
  // a YAML block scalar
  `:[ \\t]{1,4}[|>][-+]?${BREAK}`,
  // an assignment, with or without a type
  `${Q}?\\]?(?:[ \\t]?:[ \\t]?&?[A-Za-z][\\w<>\\[\\]|'? ]{1,24}?(?= =)| string(?= =)|\\[\\d{0,4}\\])?(?:\\*\\*)?[ \\t]{0,40}(?::=|=>|<-(?= )|\\?=|=(?![=~])|:(?![:/]))(?:\\*\\*)?[ \\t]{0,40}(?:${BREAK}(?=${Q}))?`,
  // a literal that is an argument, a fallback or a comparand: setPassword("…"), define("X", "…"), env.X || "…"
  `(?:\\(|${Q}\\)\\.(?:fill|type|send_?keys)\\(|${Q},[ \\t]?(?:default=)?|${Q}?[\\])]?[ \\t]?(?:\\|\\||\\?\\?|or|===?|!==?)[ \\t]?)(?=${Q})`,
  // a table's cell, or only space
  `(?<=--[\\w-]{1,40})(?:${Q}?${BREAK}- | \\\\${BREAK})|[ \\t]{1,40}(?:\\|[ \\t]{1,40})?`,
];
const JOIN_NAMES: readonly Join[] = ["pair", "element", "block", "assignment", "literal", "space"];

const SPACED_SETTING = new RegExp(
  `(?:\\b(?:ENV|set|setx|setenv|define|add|put|login \\S+|connect \\S+|-[xgU]+|--global)[ \\t]+|(?:^|[${QUOTES}])${GUTTER}\\s*)$`,
);
const KIND_BEFORE = /\b(?:api|access|secret|private|license|signing|encryption|auth|master|admin) $/i;
/** The further words of an unquoted passphrase, to the end of the line. */
const MORE_WORDS = /(?: [a-z]{3,12}){3,7}(?=\r?\n|$|["\x01])/y;
const FILLER = /\b(?:the|your|are|must|for|not|and|with|that|this|was|has|should|can|will|from|password|used|when)\b/;

function startOfName(text: string, at: number): number {
  let start = at;
  for (; start > at - 64; start--) {
    const code = text.charCodeAt(start - 1);
    const letter = (code | 32) >= 97 && (code | 32) <= 122;
    if (!(letter || (code >= 45 && code <= 57 && code !== 47) || code === 95)) break;
  }
  return start;
}

function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const nameStart = startOfName(text, match.index);
  const written = text.slice(nameStart, match.index) + match[1];
  const kind = /^(?:key|token)$/i.test(written) ? KIND_BEFORE.exec(lineBefore(text, nameStart, 12))?.[0] : "";
  const name = (kind ?? "") + written.replace(/^-+(?:D(?=[a-z]))?/, "");
  const strength = strengthOf(name);
  if (!strength) return;
  const join = JOIN_NAMES[match.findIndex((group, index) => index > 1 && group !== undefined) - 2] as Join;
  const at = match.index + match[0].length;
  const located = valueAt(text, at);
  if (!located) return;
  const lead = text[nameStart - 1] ?? "";
  if (text.endsWith("type ", nameStart)) return;
  const flag = /^--[a-z]/i.test(written) || (written.startsWith("-") && lead === " ");
  let { start, value, quoted } = located;
  if (join === "element")
    value = (/^[^<\n]*?(?=<|\]\]>|\n)/.exec(text.slice(start, start + 4096))?.[0] ?? "").trimEnd();
  else if (!quoted) {
    if (lead === "{" && text[nameStart - 2] === "$") value = /^[-=]?([^}]*)/.exec(value)?.[1] ?? "";
    if (lead === "{" && /^[-=]/.test(located.value)) start++;
    if (lead === "?" || lead === "&") value = value.replace(/(?:[&#]|\)\]).*/, "");
    value = value.replace(/[;&,][A-Za-z_][\w ]*=.*|,[A-Za-z_]{2,}:.*|<\/.*/, "").replace(/[;,\\]+$/, "");
    if (lead === ";") value = /^\{[^}]*\}/.exec(value)?.[0] ?? value.replace(/;.*/, "");
    if (!/[({[]/.test(value)) value = value.replace(/[)}\]]+[;,.:{]?$/, "");
  }
  const rest = text.slice(start + value.length + (quoted ? 1 : 0), start + value.length + 12);
  if (join === "space" && !flag) {
    const setting = SPACED_SETTING.test(lineBefore(text, nameStart, 48)) && /^[ \t]*(?:$|[\r\n;|"\x01])/.test(rest);
    const specific =
      /^(?:requirepass|masterauth)$/.test(name) ||
      (/[_-]|[a-z][A-Z]/.test(name) && (quoted || (/[_-]/.test(name) && !/^[a-z]{1,9}$/.test(value))));
    if (
      !(setting && (specific || looksLikePassword(value))) &&
      !(looksRandom(value) && value.length >= 20 && strength !== "weak" && !isHashOrId(value))
    )
      return;
  }
  if (
    flag &&
    join === "space" &&
    (value.startsWith("-") || (!quoted && /^(?:flag|option|argument|parameter|switch|[A-Z_]+|[a-z]{1,5})$/.test(value)))
  )
    return;
  const tight = flag || (join === "assignment" && /^[^ \t:]*=$/.test(match[0]));
  const colon = /: +$/.test(match[0]);
  const named = strength === "password" ? "password" : "secret";
  if (
    isSecret({ value, name, strength, join: join === "space" && kind ? "literal" : join, quoted, tight, colon, rest })
  ) {
    found.push({ start, end: endOf(text, { start, value, quoted }), class: named });
  }
  if (strength === "password" && join === "assignment" && !quoted && /^[a-z]{3,12}$/.test(value)) {
    MORE_WORDS.lastIndex = start + value.length;
    const more = MORE_WORDS.exec(text)?.[0];
    if (more && !FILLER.test(value + more) && SPACED_SETTING.test(lineBefore(text, nameStart, 48)))
      found.push({ start, end: start + value.length + more.length, class: named });
  }
}

/** A value given to a name that says it is secret, in any configuration format or language. */
export const assignments: Rule[] = [
  {
    triggers: KEYWORDS,
    pattern: new RegExp(
      // The lookahead keeps out words that only contain a keyword, and most sentences, before any script runs.
      `(?!auth(?:or|ent)|pass(?:e[ds]|ing)|sign(?!at|ing)|ping|side|key[bwf]|tokeni|sess(?!(?:ion)?[_-]?id))((?:${KEYWORDS.join("|")})(?:[\\w-]{0,40}|\\.value))(?![\\w-])(?:${JOINS.map((join) => `(${join})`).join("|")})(?=\\S{3})`,
      "iy",
    ),
    read,
  },
];
