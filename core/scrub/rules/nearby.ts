import { GUTTER, QUOTES, type Rule, type Span } from "../rule";
import { classOf, KEYWORDS, nameAt, SECRET_WORD, strengthOf } from "./names";
import { isPassphrase } from "./passphrases";
import { isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";
import type { Located } from "./value-at";
import { isCodeName, isHashOrId, isStandIn } from "./values";

const Q = `[${QUOTES}]`;
const VALUE_WORD = "(?:[a-z-]{1,12}[_-]?)?(?:value|default|fallback)|val|content|data|plain(?:text)?|raw|text|cdata";
const GLUE_WORD =
  "str(?:ing)?|bytes?|char|u8|[sg]et|init|const|static|new|some|of|from|or|else|or_?else|unwrap_or(?:_else)?|secret_?str(?:ing)?|" +
  "equals?|eq|to_?(?:be|equal)|type(?=\\()|fill|send_?keys|set_?text|with|[bruf]|t[dh]|d[dt]|code|pre|span|strong|by|lazy";

/** What says nothing of its own between a name and its value: punctuation, tags, attributes, types and accessors. */
const GLUE = `(?:\\r?\\n${GUTTER}|[ \\t]{1,40}(?![ \\t])|</[\\w:-]{1,40}>|(?<= )(?!value|default|content)[\\w:-]{1,30}=${Q}[^\\n${QUOTES}]{0,60}${Q}|[<>=:(){}[\\]|,;.&*!?+\\\\${QUOTES}-]|(?:${VALUE_WORD}|${GLUE_WORD})(?![\\w-]))`;
const GAP = new RegExp(`${GLUE}{1,30}`, "iy");
const NAMES_VALUE = new RegExp(`(?:${VALUE_WORD})\\b|</`, "i");
/** A plain assignment has a rule of its own, which knows more exceptions. */
const ASSIGNS = new RegExp(`^${Q}? ?[:=] ?${Q}?$`);
const MOST_VALUES = 3;

/** The string, element or word in which a gap ends. */
function literalAfter(text: string, from: number, gap: string): Located | undefined {
  const opening = /(["'`\x01\x02>\s=]|CDATA\[)[^"'`\x01\x02>\s=]{0,3}$/.exec(gap);
  if (!opening) return undefined;
  const opener = opening[1] as string;
  const start = from + opening.index + opener.length;
  const rest = text.slice(start, start + 512);
  const quoted = QUOTES.includes(opener);
  const length = quoted ? rest.indexOf(opener) : rest.search(/>|\[/.test(opener) ? /<\/|\]\]>/ : /[ \t]*(?:$|[\r\n"])/);
  const value = rest.slice(0, Math.max(0, length));
  const isName = /^\s?(?::|=>?\s)/.test(rest.slice(length + 1, length + 5)) && quoted;
  return isName || value.includes("\n") || (value.length > 100 && /\s/.test(value))
    ? undefined
    : { start, value, quoted: quoted || /[>[]/.test(opener) };
}

function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const strength = strengthOf(nameAt(text, match).name);
  if (!strength || strength === "weak" || match[1] === "PASS") return;
  // A diff has the new value after the old one.
  for (let count = 0, at = match.index + match[0].length; count < MOST_VALUES; count++) {
    GAP.lastIndex = at;
    const gap = GAP.exec(text)?.[0];
    if (!gap || /\n\s*\n|[;}]\r?\n/.test(gap) || (count > 0 && !/\n\+ *value/i.test(gap))) return;
    if (ASSIGNS.test(gap)) return;
    const located = literalAfter(text, at, gap);
    if (!located) return;
    const { start, value, quoted } = located;
    const given = NAMES_VALUE.test(gap) || (/[:=]/.test(gap) && !gap.includes(","));
    if (value.length < 5 || isStandIn(value) || isCodeName(value)) return;
    const chosen =
      (strength !== "token" || match[1]?.toLowerCase() === "pass") &&
      ((quoted || count > 0) && given
        ? mayBePassword(value)
        : isSurelyPassword(value) || ((given || /[({]/.test(gap)) && isPassphrase(value)));
    if (!(chosen || looksLikeKey(value)) || (isHashOrId(value) && !given)) return;
    if (!quoted && (!given || (/[(),;[\]]|\.\w+$/.test(value) && !isPassphrase(value)))) return;
    found.push({ start, end: start + value.length, class: classOf(strength) });
    at = start + value.length;
  }
}

/** Whatever the syntax, the first thing that follows a secret's name, if it looks like a secret. */
export const nearby: Rule[] = [
  {
    triggers: KEYWORDS,
    pattern: new RegExp(`(?!(?<![\\w-])keys?\\W)${SECRET_WORD}(?= ?[^\\w ]|  | \\w+=)`, "iy"),
    read,
  },
];
