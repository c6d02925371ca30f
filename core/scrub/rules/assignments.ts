import { BREAK, GUTTER, lineBefore, QUOTES, type Rule, type Span } from "../rule";
import { isSecret, type Join } from "./assigned-values";
import { classOf, KEYWORDS, nameAt, SECRET_WORD, strengthOf } from "./names";
import { isPassphrase } from "./passphrases";

import { isCoinage } from "./passwords";
import { endOf, valueAt } from "./value-at";
import { inArn, isHashOrId, isStandIn, looksLikePassword, looksRandom } from "./values";

const Q = `[${QUOTES}]`;

/** The ways from the end of a name to its value. Each is a group, so that the match tells which it was. */
const JOINS = [
  // name="X" value="…", {"name": "X", "value": "…"}, and the same on two lines of YAML
  `${Q}?,?[ \\t]{0,4}(?:${BREAK})?${Q}?(?:(?:\\w{1,12}:)?value|ParameterValue|default)${Q}?[ \\t]{0,2}[:=][ \\t]{0,2}`,
  // an XML element, or a property list's pair
  `(?:</(?:key|name)>\\s{0,40}<(?:string|value)|${Q}?)>(?:<!\\[CDATA\\[|${BREAK}(?=[^<\\s]{1,200}${BREAK}</))?(?=[^<\\n]{1,4096}(?:(?:${BREAK})?</|\\]\\]>))`,
  // a YAML block scalar
  `:[ \\t]{1,4}[|>][-+]?${BREAK}`,
  // an assignment, with or without a type
  `${Q}?\\]?(?:[ \\t]?:[ \\t]?&?[A-Za-z][\\w<>\\[\\]|'? ]{1,24}?(?= =)| (?:string|text|as \\w{1,12}|n?(?:var)?char2?\\(\\w{1,5}\\))(?= :?=)|\\[\\d{0,4}\\])?(?:\\*\\*)?[ \\t]{0,40}(?::=|=>|<-(?= )|\\?=|=(?![=~])|:(?![:/]|(?<= :)'))(?:\\*\\*(?= ))?[ \\t]{0,40}(?:&[\\w-]{1,40} |!!(?:str|binary) )?(?:${BREAK}(?=${Q}))?`,
  // a literal that is an argument, a fallback or a comparand: setPassword("…"), define("X", "…"), env.X || "…"
  `(?:\\(|${Q}?\\]?${Q}\\)\\.(?:fill|type|send_?keys)\\(|${Q},[ \\t]?(?:default=|with: )?|(?<=:\\w{1,30}), |(?<=${Q}[\\w:.]{1,60})${Q} (?=${Q}[^\\s${QUOTES}]{5,200}${Q}(?:$|[\\r\\n"]))|${Q}?[\\])]?[ \\t]?(?:\\|\\||\\?\\?|or|===?|!==?)[ \\t]?)(?=b?${Q})`,
  // a table's cell, or only space
  `(?<=--[\\w-]{1,40})(?:${Q}?${BREAK}- | \\\\${BREAK})|[ \\t]{1,40}(?:\\|[ \\t]{1,40})?`,
];
const JOIN_NAMES: readonly Join[] = ["pair", "element", "block", "assignment", "literal", "space"];

const SPACED_SETTING = new RegExp(
  `(?:set \\S{1,200}:|\\b(?:ENV|set|setx|setenv|define|add|put|login \\S+|connect \\S+|global|config|SET|sftp|ftp)[ \\t]+| -[xgU]+[ \\t]+|(?:^|[${QUOTES}])${GUTTER}\\s*)$`,
);
/** What makes a bare "key" more than the key of a map. */
const BESIDE_KEY =
  /\b(?:jwt|user_?name|login|auth|api|secrets?|credentials?|license|encryption)["'\x01]?[:=\]][\s{]*(?:[^\s,{}]+[\s,]+){0,3}["'\x01]?$/i;
/** An unquoted passphrase runs to the end of its line. */
const WORDS = /[A-Za-z]{3,12}(?: [A-Za-z]{3,12}){2,11}(?=[ \t]{0,8}(?:\r?\n|$|["'\x01;#]))/y;
const FILLER = /\b(?:the|your|are|must|for|not|and|with|that|this|was|has|should|can|will|from|password|used|when)\b/;
const isLongPhrase = (words: string): boolean => /^(?:[a-z]+ ){3}/.test(words) && !FILLER.test(words);

function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const { name, written, start: nameStart } = nameAt(text, match);
  const kind = name.includes(" ");
  const vouched = /^key$/i.test(name) && BESIDE_KEY.test(text.slice(Math.max(0, nameStart - 400), nameStart));
  const strength = vouched ? "token" : strengthOf(name);
  if (!strength) return;
  const join = JOIN_NAMES[match.findIndex((group, index) => index > 1 && group !== undefined) - 2] as Join;
  const at = match.index + match[0].length;
  const located = valueAt(text, at);
  if (!located) return;
  const lead = text[nameStart - 1] ?? "";
  // A type, a resource, an image and its tag, or the checksum of a secret
  if (
    (lead === ":" && inArn(text, nameStart)) ||
    text.endsWith("type ", nameStart) ||
    (lead === "/" &&
      isHashOrId(located.value) &&
      (text.endsWith("checksum/", nameStart) || (!text.endsWith("secrets/", nameStart) && match[0].endsWith(":"))))
  )
    return;
  // A lockfile lists each package's checksum by its name.
  if (/^[\da-f]{40}$/.test(located.value) && match[0].endsWith(": "))
    if (
      /^(?:react-native|expo)-|^[A-Z]\w+Auth$/.test(name) ||
      text.slice(Math.max(0, nameStart - 2000), nameStart).includes("SPEC CHECKSUMS")
    )
      return;
  const flag = /^--[a-z]/i.test(written) || (written.startsWith("-") && lead === " ");
  let { start, value, quoted } = located;
  if (join === "element")
    value = (/^[^<\n]*?(?=<|\]\]>|\n)/.exec(text.slice(start, start + 4096))?.[0] ?? "").trimEnd();
  else if (!quoted) {
    if (lead === "{" && text[nameStart - 2] === "$") value = /^[-=]?([^}]*)/.exec(value)?.[1] ?? "";
    if (lead === "{" && /^[-=]/.test(located.value)) start++;
    if (lead === "?" || lead === "&") value = value.replace(/(?:&|#[A-Za-z]*(?:$|[=/])|\)\]).*/, "");
    value = value.replace(/[;&,][A-Za-z_][\w ]*=.*|,[A-Za-z_]{2,}:.*|<\/.*|\]\(https?:.*/, "").replace(/[;,\\]+$/, "");
    if (lead === ";" && value.startsWith("{")) {
      // ODBC quotes a value in braces.
      value = /^\{(.*?)\}(?![^;\s"'`\x01\x02])/.exec(text.slice(start++, start + 200))?.[1] ?? value.slice(1);
      quoted = /[\d-]/.test(value);
    } else if (lead === ";") value = value.replace(/;.*/, "");
    if (!quoted && !/[({[]/.test(value)) value = value.replace(/[)}\]]+[;,.:{]?$/, "");
  }
  const rest = text.slice(start + value.length + (quoted ? 1 : 0), start + value.length + 12);
  if (join === "space" && !flag) {
    const before = lineBefore(text, nameStart, 48);
    // On a line of its own, or in a one-line block as Gradle has them
    const setting =
      (SPACED_SETTING.test(before) || (quoted && /[{;] $/.test(before))) && /^[ \t]*(?:$|[\r\n;|"\x01}])/.test(rest);
    const specific =
      /^(?:requirepass|masterauth|rootpw|bindpw|_password)$/.test(name) ||
      (/[_-]|[a-z][A-Z]/.test(name) && (quoted || (/[_-]/.test(name) && !/^[a-z]{1,9}$/.test(value))));
    if (
      !(
        setting &&
        (specific || looksLikePassword(value) || isPassphrase(value) || (name === "password" && isCoinage(value)))
      ) &&
      !(looksRandom(value) && value.length >= 20 && strength !== "weak" && !isHashOrId(value.replace(/^\(|\)$/g, "")))
    )
      return;
  }
  if (
    flag &&
    join === "space" &&
    (value.startsWith("-") || (!quoted && /^(?:flag|option|argument|parameter|switch|[A-Z_]+|[a-z]{1,5})$/.test(value)))
  )
    return;
  const tight = flag || text.endsWith("${", nameStart) || (join === "assignment" && /^[^ \t:]*=$/.test(match[0]));
  const colon = /: +$/.test(match[0]);
  const named = classOf(strength);
  if (
    isSecret({ value, name, strength, join: join === "space" && kind ? "literal" : join, quoted, tight, colon, rest })
  ) {
    found.push({ start, end: endOf(text, { start, value, quoted }), class: named });
    // A plan, a log or a word diff gives the new value after the old one.
    const next = quoted && /^(?: [-=]> |-\]\{\+)./.test(rest) ? valueAt(text, start + value.length + 5) : undefined;
    if (next?.quoted && !isStandIn(next.value)) found.push({ start: next.start, end: endOf(text, next), class: named });
  }
  if (strength !== "weak" && (join === "assignment" || join === "block") && !quoted) {
    WORDS.lastIndex = start;
    const words = WORDS.exec(text)?.[0];
    const setting = strength === "password" && SPACED_SETTING.test(lineBefore(text, nameStart, 48));
    if (words && (isPassphrase(words) ? strength !== "token" || tight : setting && isLongPhrase(words)))
      found.push({ start, end: start + words.length, class: named });
  }
}

/** A value given to a name that says it is secret, in any configuration format or language. */
export const assignments: Rule[] = [
  {
    triggers: KEYWORDS,
    pattern: new RegExp(`${SECRET_WORD}(?:${JOINS.map((join) => `(${join})`).join("|")})(?=\\S{3}|\x03)`, "iy"),
    read,
  },
];
