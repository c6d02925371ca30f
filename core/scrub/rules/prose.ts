import type { Rule, Span } from "../rule";
import { valueAt } from "./assignments";
import { isCommonWord, isPathOrUrl, isStandIn, looksLikePassword, looksRandom } from "./values";

const NOUNS = [
  "password",
  "passphrase",
  "passcode",
  "passwd",
  "pwd",
  "pw ",
  "pass ",
  "pin ",
  "secret",
  "token",
  "key ",
  "credential",
  "creds",
  "login",
];
const LINK =
  "(?: (?:is|was|are|be|to|of|as|now|still|just|being|been|remains|set|changed|reset|currently|actually|should|will|has)){1,4}:?|[:,]| [-=]|'s";
/** What people say of a password, as opposed to the password. */
const PREDICATE =
  /(?:ed|ing|ble|ive|ent|ant|ous|ful|less|al|ly|ory|ary)$|^(?:wrong|correct|right|strong|weak|blank|short|long|valid|unknown|secure|insecure|safe|unsafe|fine|unique|random|public|private|known|shown|given|taken|stale|complex|simple|there|below|above|elsewhere|plaintext|cleartext|nothing|ready|clear|unclear|broken|stolen|written|forgotten|chosen)$/i;

function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const located = valueAt(text, match.index + match[0].length);
  if (!located) return;
  const [, noun = "", link] = match;
  const { start, quoted } = located;
  const value = quoted ? located.value : located.value.replace(/[.,;:?)*]+$/, "");
  if (isStandIn(value) || isPathOrUrl(value)) return;
  const isPassword = /^(?:pass[wpc]|pw)/i.test(noun);
  const stated = /(?:is|was|to|now):?$/.test(link ?? "");
  const codeName = /^[A-Za-z]+(?:[._][A-Za-z]+)+$|^[a-z]+(?:[A-Z][a-z]+)+$|\(/.test(value);
  let secret: boolean;
  if (/^pin/i.test(noun)) secret = /^\d{4,8}$/.test(value) && (stated || noun === "PIN");
  else if (!isPassword) {
    const hash =
      /^(?:[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{40})$/.test(value) &&
      !/secret|token|api.?key/i.test(text.slice(Math.max(0, match.index - 4), match.index + 6));
    const plainKey = /(?:public|primary|foreign|cache|idempotency|gpg|host|sort|object|page) $/i.test(
      text.slice(Math.max(0, match.index - 12), match.index),
    );
    secret =
      !plainKey && !hash && /^[\w+/=.~-]+$/.test(value) && value.length >= (link ? 16 : 24) && looksRandom(value);
    secret ||= stated && /^(?:pass|secret)/i.test(noun) && !codeName && looksLikePassword(value);
  } else if (/\s/.test(value)) secret = stated && value.length < 80 && text[start - 1] !== "`";
  else {
    const endsSentence = /^[.,]?(?:\s*$|\r?\n|["\x01])|^[.,] /.test(
      text.slice(start + value.length, start + value.length + 3),
    );
    const word =
      stated &&
      !codeName &&
      !isCommonWord(value) &&
      (quoted ||
        (endsSentence &&
          !/to:?$/.test(link ?? "") &&
          value.length >= 6 &&
          !PREDICATE.test(value) &&
          !/^\w+-\w+$/.test(value)));
    secret = word || (!codeName && looksLikePassword(value)) || (stated && /^[a-z]+(?:-[a-z]+){3,}$/.test(value));
  }
  if (secret) found.push({ start, end: start + value.length, class: isPassword ? "password" : "secret" });
}

/** A password that stands before its name, or after a user name. */
function reversed(triggers: string[], pattern: RegExp): Rule {
  return {
    triggers,
    pattern,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      if (looksLikePassword(match[1] as string)) found.push({ start, end, class: "password" });
    },
  };
}

/** Secrets as people tell them to an agent: "the staging password is …". */
export const prose: Rule[] = [
  {
    triggers: NOUNS,
    pattern: new RegExp(
      `(?<![A-Za-z_])(${NOUNS.map((noun) => noun.replace(" ", "(?= )")).join("|")})(?: (?:for|of|on|to|at|in|from|I|we)(?: [\\w@.'/-]{1,40}){1,5}?(?=(?: is| was| to)\\b|:))?(${LINK})? {1,2}(?:\\*\\*)?(?=\\S{4})`,
      "iy",
    ),
    read,
  },
  reversed(
    [" as the pass", " as my pass", " as pass", " for the pass", " is the pass", " is my pass"],
    /(?<=\s["'`]?([^\s"'`]{5,80})["'`]?) (?:as|for|is) (?:the |my )?pass(?:word|phrase)/diy,
  ),
  reversed(
    ["login", "log in", "sign in", "creds", "credentials"],
    /(?:log ?in|sign in|creds|credentials)(?: (?:is|are|with|as|using))?:? [\w@.-]{2,60}(?: ?\/ ?|:)([^\s"'`\x01]{4,80}[^\s"'`.,\x01])/diy,
  ),
];
