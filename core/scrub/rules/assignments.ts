import { lineBefore, QUOTES, type Rule, type Span } from "../rule";
import { type Strength, strengthOf } from "./names";
import { isPathOrUrl, isStandIn, looksLikePassword, looksRandom } from "./values";

const KEYWORDS = [
  "pass",
  "pw",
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
/** A line break, and the line number or diff marker that a tool put after it. */
const BREAK = "\\r?\\n(?: {0,8}\\d{1,6}[\\t:|-])?[+-]?[ \\t]{0,40}";

/** The ways from the end of a name to its value. Each is a group, so that the match tells which it was. */
const JOINS = [
  // name="X" value="…", {"name": "X", "value": "…"}, and the same on two lines of YAML
  `${Q}?,?[ \\t]{0,4}(?:${BREAK})?${Q}?(?:[vV]alue|ParameterValue|default)${Q}?[ \\t]{0,2}[:=][ \\t]{0,2}`,
  // an XML element, or a property list's pair
  `(?:</(?:key|name)>\\s{0,40}<(?:string|value)|${Q}?)>(?:<!\\[CDATA\\[)?(?=[^<\\n]{1,4096}(?:</|\\]\\]>))`,
  // a YAML block scalar
  `:[ \\t]{1,4}[|>][-+]?${BREAK}`,
  // an assignment, with or without a type
  `${Q}?\\]?(?:[ \\t]?:[ \\t]?&?[A-Za-z][\\w<>\\[\\]|' ]{1,24}?(?= =)| string(?= =)|\\[\\d{0,4}\\])?(?:\\*\\*)?[ \\t]{0,40}(?::=|=>|\\?=|=(?![=~])|:(?![:/]))(?:\\*\\*)?[ \\t]{0,40}(?:${BREAK}(?=${Q}))?`,
  // a literal that is an argument, a fallback or a comparand: setPassword("…"), define("X", "…"), env.X || "…"
  `(?:\\(|${Q},[ \\t]?(?:default=)?|${Q}?[\\])]?[ \\t]?(?:\\|\\||\\?\\?|or|===?|!==?)[ \\t]?)(?=${Q})`,
  // a table's cell, or only space
  `[ \\t]{1,40}(?:\\|[ \\t]{1,40})?`,
];
type Join = "pair" | "element" | "block" | "assignment" | "literal" | "space";
const JOIN_NAMES: readonly Join[] = ["pair", "element", "block", "assignment", "literal", "space"];

const QUOTED = new RegExp(`(?:[brfu@]|\\[ ?|(?:[A-Za-z_.:]{1,24}|\\[\\]byte)\\()?("""|${Q})`, "y");
const BARE = /[^\s"'`\x01\x02]{1,4096}/y;
const NAME_START = /[\w.-]{0,64}$/;
const SPACED_SETTING = /(?:\b(?:ENV|set|setx|setenv|define|add|put|login \S+|-[xgU]+|--global)[ \t]+|^[\s\d+-]*)$/;
const IDENTIFIER = /^[&*!]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$#][\w$]*)*[!?]?$/;
const MENTIONS_SECRET = /pass|pwd|secret|token|key|auth|cred|hash/i;
const SENTENCE =
  /\b(?:the|your|is|are|must|be|to|of|for|not|a|an|or|and|in|with|please|enter|invalid|de|le|la)\b|[.:?]$/i;
const UUID_OR_HASH = /^(?:[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{40}|[0-9a-f]{64}|sha\d+[-:].*)$/i;

interface Candidate {
  value: string;
  name: string;
  strength: Strength;
  join: Join;
  quoted: boolean;
  /** Written as configuration writes it, and as code seldom does: NAME=value, --name value, or a query string. */
  tight: boolean;
  /** What follows the value. */
  rest: string;
}

/** Tells an unquoted value from the code or sentence that may stand in the same place. */
function isCodeOrProse({ value, name, join, tight, rest }: Candidate): boolean {
  if (/^[&*!]?[A-Za-z_$][\w$.:?>-]*[([<{]/.test(value))
    return (
      /[)\]>}([{<]$|\(\)|^[A-Za-z_.]+[(<[][A-Za-z_.$]*[,.]?$/.test(value) ||
      !(tight || looksLikePassword(value.replace(/[([<{]/g, "")))
    );
  if (/^(?:[[{(]|\/[\^[(\\]|\+\+|--)/.test(value))
    return !looksRandom(value) && !(tight && /\d/.test(value) && value.length >= 8);
  if (looksRandom(value) || join === "element" || join === "block") return false;
  const endsLine = /^[ \t]*(?:$|[\r\n#"\x01\x02]|\/\/)/.test(rest);
  if (!IDENTIFIER.test(value)) return !tight && !endsLine && !looksLikePassword(value);
  if (/\d/.test(value))
    return (
      !tight &&
      /\.|^(?:[uif]|u?int|Uint|float)\d+|^[a-z]+\d$/.test(value) &&
      (!endsLine || value.includes(".") || value.length < 7)
    );
  if (value.toLowerCase() === name.toLowerCase() || /^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return true;
  if (tight)
    return (
      /^[,)]/.test(rest) ||
      (/[a-z]/.test(name) && (/^\w+\.\w/.test(value) || (/[_A-Z]/.test(value) && MENTIONS_SECRET.test(value))))
    );
  return (
    !endsLine ||
    /[._$&*]/.test(value) ||
    /^[a-z]+[A-Z]/.test(value) ||
    (/[A-Z]/.test(value) && MENTIONS_SECRET.test(value)) ||
    value.length < 5
  );
}

function isSecret(candidate: Candidate): boolean {
  const { value, name, strength, join, quoted, tight } = candidate;
  if (
    value.length < 3 ||
    isStandIn(value) ||
    (isPathOrUrl(value) && !(looksRandom(value) && /^\/[^.]+$/.test(value) && value.length > 24))
  )
    return false;
  if (!quoted && isCodeOrProse(candidate)) return false;
  if (strength === "weak")
    return (
      value.length >= 16 &&
      looksRandom(value) &&
      /^[\w+/=.%~-]+$/.test(value) &&
      !(/^keys?$/i.test(name) && UUID_OR_HASH.test(value))
    );
  if (
    /\s/.test(value) &&
    (strength === "token" || SENTENCE.test(value) || MENTIONS_SECRET.test(value) || /^\s|\s$/.test(value))
  )
    return false;
  if (join === "literal") return looksRandom(value) || (strength !== "token" && looksLikePassword(value));
  if (/^[\^~<>=]*\d+\.\d+(?:\.[\dx]+)?(?:-[a-z.\d]+)?$/.test(value)) return false;
  if (/^\d+$/.test(value)) return value.length >= (strength === "password" || /pin$/i.test(name) ? 4 : 8);
  const plain = /^[A-Za-z_.:/ -]+$/.test(value) && !looksRandom(value);
  if (plain && value.replace(/[^a-z]/gi, "").toLowerCase() === name.replace(/[^a-z]/gi, "").toLowerCase()) return false;
  if (plain && /^[A-Z]+(?:_[A-Z]+)+$|^(?:current|new)-password$|^[xX]-[\w-]+$/.test(value)) return false;
  if (strength === "password") return value.length >= 4;
  if (strength === "secret") return value.length >= 6 && (!plain || tight || !/^[a-z]+(?:[A-Z._][a-z]+)+$/.test(value));
  return looksRandom(value) || (!plain && value.length >= 8 && looksLikePassword(value));
}

/** The value that starts at `at`: to its closing quote, or to where a bare value ends. */
export function valueAt(text: string, at: number): { start: number; value: string; quoted: boolean } | undefined {
  QUOTED.lastIndex = at;
  const opening = QUOTED.exec(text);
  if (opening) {
    if (/env|get|input|read|require|import|\bt\(|config|prompt|header/i.test(opening[0])) return undefined;
    const start = at + opening[0].length;
    const window = text.slice(start, start + 4096);
    const close = window.indexOf(opening[1] as string);
    const lineEnd = window.indexOf("\n");
    const closed = close >= 0 && (lineEnd < 0 || close < lineEnd);
    const value = closed ? window.slice(0, close) : "";
    // A quote that ends a string, as in "password=" + name + "&", opens nothing.
    if (closed)
      return /^\s*[+,.;)}\]]\s|^[,:}\]]+$|^\s*\+.*\+\s*$/.test(value) ? undefined : { start, value, quoted: true };
    at = start;
  }
  BARE.lastIndex = at;
  const bare = BARE.exec(text)?.[0];
  return bare ? { start: at, value: bare, quoted: false } : undefined;
}

function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const head = (NAME_START.exec(lineBefore(text, match.index, 64)) as RegExpExecArray)[0];
  const written = head + match[1];
  const name = written.replace(/^-+D?/, "");
  const strength = strengthOf(name);
  if (!strength) return;
  const join = JOIN_NAMES[match.findIndex((group, index) => index > 1 && group !== undefined) - 2] as Join;
  const at = match.index + match[0].length;
  const located = valueAt(text, at);
  if (!located) return;
  const nameStart = match.index - head.length;
  const lead = text[nameStart - 1] ?? "";
  const flag = written.startsWith("--") || (written.startsWith("-") && /\s/.test(lead));
  let { start, value, quoted } = located;
  if (join === "element") value = (/^[^<\n]*?(?=<|\]\]>)/.exec(text.slice(start, start + 4096))?.[0] ?? "").trimEnd();
  else if (!quoted) {
    if (lead === "{" && text[nameStart - 2] === "$") value = /^[-=]?([^}]*)/.exec(value)?.[1] ?? "";
    if (lead === "{" && /^[-=]/.test(located.value)) start++;
    if (lead === "?" || lead === "&") value = value.replace(/[&#].*/, "");
    value = value.replace(/[;&,][A-Za-z_][\w ]*=.*|<\/.*/, "").replace(/[;,\\]+$/, "");
    if (lead === ";") value = value.replace(/;.*/, "");
    if (!/[({[]/.test(value)) value = value.replace(/[)}\]]+[;,.]?$/, "");
  }
  const rest = text.slice(start + value.length + (quoted ? 1 : 0), start + value.length + 12);
  if (join === "space" && !flag) {
    const setting = SPACED_SETTING.test(lineBefore(text, nameStart, 48)) && /^[ \t]*(?:$|[\r\n;|"\x01])/.test(rest);
    const specific = /_|-|requirepass|masterauth/.test(name) && !/^[a-z]+$/.test(value);
    if (
      !(setting && (specific || looksLikePassword(value))) &&
      !(looksRandom(value) && value.length >= 20 && strength !== "weak" && !UUID_OR_HASH.test(value))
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
  if (isSecret({ value, name, strength, join, quoted, tight, rest })) {
    found.push({ start, end: start + value.length, class: strength === "password" ? "password" : "secret" });
  }
}

/** A value given to a name that says it is secret, in any configuration format or language. */
export const assignments: Rule[] = [
  {
    triggers: KEYWORDS,
    pattern: new RegExp(
      // The lookahead keeps out words that only contain a keyword, and most sentences, before any script runs.
      `(?!auth(?:or|ent)|pass(?:e[ds]|ing)|sign(?!at|ing)|ping|side|key[bwf]|tokeni|sessions?\\b)((?:${KEYWORDS.join("|")})(?:[\\w-]{0,40}|\\.value))(?![\\w-])(?:${JOINS.map((join) => `(${join})`).join("|")})(?=\\S{3})`,
      "iy",
    ),
    read,
  },
];
