import { GUTTER, lineBefore, QUOTES, type Rule, type Span } from "../rule";
import { readMembers } from "./members";
import { nameAt, strengthOf } from "./names";
import { isPassphrase } from "./passphrases";
import { isSurelyPassword, looksLikeKey, mayBePassword } from "./passwords";

const NOUNS = ["secret", "password", "passwd", "token", "keys", "credential", "creds", "auth", "cookies"];
const NAME = `((?:${NOUNS.join("|")})s?(?:_[a-z\\d]{1,6})?)`;
const Q = `[${QUOTES}]`;
const LINE = new RegExp(`\\r?\\n(${GUTTER}[ \\t]{0,40})([^\\r\\n]{1,600})`, "y");
const MOST_LINES = 50;

/** How the members of something with this name are judged, if it holds secrets. */
function judgeOf(name: string): Parameters<typeof readMembers>[3] | undefined {
  const cookies = /cookies$/i.test(name);
  const strength =
    cookies || /(?:oauth|auths|^tokens)$/i.test(name) ? "token" : strengthOf(name.replace(/s(?:_\w+)?$/i, ""));
  if (!strength || strength === "weak") return undefined;
  const chosen = strength !== "token" && /s$/i.test(name);
  return ({ value, quoted, name: own }) => {
    if (looksLikeKey(value) && (quoted || /\d/.test(value))) return cookies ? "cookie" : "secret";
    if (/^(?:default|value)$/i.test(own ?? "") || name === "chpasswd")
      return strength !== "token" && mayBePassword(value) && "password";
    const password = strength === "password" && quoted ? mayBePassword : isSurelyPassword;
    return chosen && (password(value) || (Boolean(own) && quoted && isPassphrase(value))) && "password";
  };
}

function readBracketed(match: RegExpExecArray, text: string, found: Span[]): void {
  const judge = judgeOf(nameAt(text, match).name);
  const inside = match[2] as string;
  if (judge) readMembers(inside, match.index + match[0].length - inside.length, found, judge);
}

/** The lines under a YAML key, or under a heading of INI or TOML. */
function readBlock(match: RegExpExecArray, text: string, found: Span[]): void {
  const { name, start } = nameAt(text, match);
  const judge = judgeOf(name);
  const heading = match[2] === "]";
  if (!judge || (heading && text[start - 1] !== "[")) return;
  const column = lineBefore(text, start, 200).length;
  LINE.lastIndex = match.index + match[0].length;
  for (let lines = 0, line = LINE.exec(text); line && lines < MOST_LINES; lines++, line = LINE.exec(text)) {
    const [, indent = "", content = ""] = line;
    const listed = indent.length === column && content.startsWith("- ");
    if (heading ? content.includes("[") : indent.length <= column && !listed) return;
    readMembers(content, LINE.lastIndex - content.length, found, judge);
  }
}

/** The members of a list, a map or a section whose name says that it holds secrets. */
export const containers: Rule[] = [
  {
    triggers: NOUNS,
    pattern: new RegExp(
      `${NAME}${Q}?\\]?(?:: ?[\\w<>[\\], ]{1,30})? ?(?::=?|=>?)? ?(?:new ?|&|dict|Set|(?:Map|List)\\.of|listOf|mapOf|vec!|\\[\\]string|map\\[string\\]string)?(?<=\\W|Of|of|dict|Set|ring)(?:[[{]|(?<=Of|of|dict|Set|= )\\()((?:[^[\\]{}()]{1,600}(?![^[\\]{}()])|[[{(][^[\\]{}()]{0,400}[\\]})]){1,8})`,
      "iy",
    ),
    read: readBracketed,
  },
  { triggers: NOUNS, pattern: new RegExp(`${NAME}([:\\]]) {0,4}(?=\\r?\\n)`, "iy"), read: readBlock },
];
