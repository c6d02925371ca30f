import { QUOTES, type Rule, type Span } from "../rule";
import { isSecret } from "./assigned-values";
import { classOf, strengthOf } from "./names";
import { endOf, valueAt } from "./value-at";

const Q = `[${QUOTES}]`;
const NAMED = new RegExp(
  `(?:name|key|id|label|param|setting|variable|field)${Q}?(?: ?[:=] ?|>)${Q}?([\\w./:-]{3,120})`,
  "gi",
);
const SAYS_SECRET =
  /SecureString|keyName|httpOnly|name\W{1,4}[\w.-]*(?:session(?:_?id)?|sid)\b|(?:sensitive|secret|masked)\W{1,4}true|type\W{1,4}(?:secret|password)\b/i;
/** Where one record of JSON, XML or a YAML list ends and another starts. */
const EDGE = /[{}]|\b[Vv]alue\b|\/>|\n\s*\n|\n[^\w\n]{0,40}- |<\/(?:entry|item|property|param|setting)>/;

/** A member called "value", where another member of the record, before or after it, names a secret. */
function readValue(match: RegExpExecArray, text: string, found: Span[]): void {
  const located = valueAt(text, match.index + match[0].length);
  if (!located || located.value.length < 5) return;
  const { start, value, quoted } = located;
  const end = endOf(text, located);
  const before = text
    .slice(Math.max(0, match.index - 240), match.index)
    .split(EDGE)
    .at(-1) as string;
  const record = `${before} ${text.slice(end, end + 240).split(EDGE)[0]}`;
  const names = [...record.matchAll(NAMED)].map(([, name]) => (name as string).replace(/.*[/:]/, ""));
  const name = names.find((each) => (strengthOf(each) ?? "weak") !== "weak") ?? "";
  const strength = strengthOf(name) ?? (SAYS_SECRET.test(record) ? "token" : undefined);
  const rest = text.slice(end + Number(quoted), end + 12);
  if (strength && isSecret({ value, name, strength, join: "pair", quoted, tight: false, colon: true, rest }))
    found.push({ start, end, class: classOf(strength) });
}

/** `user, password = "…", "…"` */
function readTuple(match: RegExpExecArray, text: string, found: Span[]): void {
  const name = match[1] as string;
  const strength = strengthOf(name);
  const located = valueAt(text, match.index + match[0].length);
  if (
    strength &&
    located &&
    isSecret({ ...located, name, strength, join: "pair", tight: false, colon: false, rest: "" })
  )
    found.push({
      start: located.start,
      end: endOf(text, located),
      class: classOf(strength),
    });
}

/** Secrets whose name and value stand apart. */
export const pairs: Rule[] = [
  {
    triggers: ['value"', "value\x01", "value\x02", "value'", "value: ", "value=", "value = "],
    pattern: new RegExp(
      `value(?:${Q} ?: ?(?=${Q})| ?= ?(?=${Q})|: (?=\\S{5})(?:(?=${Q})|(?<=(?:^|[\\n+-]|[\\s-] )value: )))`,
      "iy",
    ),
    read: readValue,
  },
  {
    triggers: ['= "', "= '", "= \x01"],
    pattern: new RegExp(`= (?<=\\w, (\\w{2,40}) :?= )${Q}[^\\n${QUOTES}]{1,80}${Q}, (?=${Q})`, "y"),
    read: readTuple,
  },
];
