import { BREAK, lineBefore, type Rule, type Span } from "../rule";
import { isPassphrase } from "./passphrases";
import { isCoinage, isSurelyPassword } from "./passwords";
import { endOf, type Located, valueAt } from "./value-at";
import { isCodeName, isCommonWord, isHashOrId, isPathOrUrl, isStandIn, looksLikePassword, looksRandom } from "./values";

const PASSWORDS = "password passphrase passcode passwd passwort kennwort senha contraseña wachtwoord pwd pw".split(" ");
const NOUNS = [
  ...PASSWORDS,
  "mot de passe",
  "pass",
  "pin",
  "secret",
  "token",
  "key",
  "credential",
  "creds",
  "login",
  "cookie",
];
const MOST_WORDS = 10;
/** The gap before a word. It crosses lines only after a colon. */
const GAP = `(?:\\*{0,2}:\\*{0,2} ?(?:${BREAK}(?:\`\`\`[a-z]{0,8})?){1,3}|(?:'s)?\\*{0,2}[,:?]?\\*{0,2} {1,3}(?:(?:[-=]|->|\\t) {1,3})?)\\*{0,2}`;
const NEXT_GAP = new RegExp(GAP, "y");
const ASIDE = /\([\w-]{1,20}(?:,? [\w'-]{1,20}){1,8}\)/y;
const PLAIN_WORD = /é|\d(?=:)|\(?[A-Za-z][\w@./-]{0,40}(?:'[a-z]{1,2})?\)?|[`'"][\w@.-]{1,40}[`'"]/y;
/** What comes straight before a value that is being told. */
const TELLS =
  /(?:\b(?:is|was|are|be|to|now|still|just|both|as|remains|currently|actually|ist|lautet|est|es|use|try|enter|type|typed|put)| é|'s|[:=]|\s-|->|\t)\W*$/i;
/** What follows a noun that stands for the secret itself, unlike in "password rules" or "token change". */
const FOLLOWS_NOUN =
  /^(?:\(.*|\w+ed|is|was|are|be|will|would|should|has|to|for|from|of|on|in|at|I|I've|we|you|they|that|which|as|now|still|just|value|remains|here|below|set|reset|given|again|currently|actually|it|it's|ist|lautet|est|es|é|use|try|enter|type|\d)$/i;
/** Words that turn the sentence to something other than the secret itself. */
const CHANGES_SUBJECT =
  /^\(?(?:ids?|commit|hash|hashed|hashes|sha\d*|digest|checksum|fingerprint|file|path|field|column|name|named|called|variable|version|format|length|type|policy|algorithm|test|tests|branch|ticket|issue|bug|fix|error|request|session|trace|uuid|function|method|class|helper|module|manager|regex|prefix|label|expires?|expiry|limit|count|but|because|when|if|see|and|or|then|using|uses|via|by|with|stored|saved|sent|moved|added|passed|flow|page|form|link|logic|validation|check|input|support)\)?$/i;
/** What people say of a password, as opposed to the password. */
const PREDICATE =
  /(?:ed|ing|ble|ive|ent|ant|ous|ful|less|al|ly|ory|ary)$|^(?:non|not|un|in|re|pre|auto|case|read|write|user|one|single|well|too|out|up|per|plain|hard|server|client)-|^(?:wrong|correct|right|strong|weak|blank|short|long|valid|unknown|secure|insecure|safe|unsafe|fine|unique|random|public|private|known|shown|given|taken|stale|complex|simple|there|below|above|elsewhere|plaintext|cleartext|nothing|ready|clear|unclear|broken|stolen|written|forgotten|chosen|stronger|weaker|longer|shorter|better|enough|obsolete|insensitive|lowercase|uppercase|numeric|alphanumeric|dynamic|static|correctly|something|whatever|overwritten|incomplete|adequate|accurate|unnecessary|necessary|mandatory|absent|falsy|truthy)$/i;
const OTHER_KEY =
  /(?:public|primary|foreign|cache|idempotency|gpg|host|sort|object|page|partition|publishable|continuation|s3|row|map) $/i;

interface Telling extends Located {
  noun: string;
  /** The text between the noun and the value. */
  between: string;
  words: number;
  bracketed: boolean;
}

function isToldPassword({ value, start, quoted, between, words }: Telling, text: string): boolean {
  const told = TELLS.test(between);
  if (!told && (words > 0 || between.includes(","))) return false;
  if (isPassphrase(value)) return true;
  const stated = /\b(?:is|was|to|now|be):? $/.test(between) && (words <= 2 || /^ (?:for|of|on) /.test(between));
  if (/\s/.test(value)) return stated && value.length < 80 && text[start - 1] !== "`" && !/^\s|\s$/.test(value);
  if (isCodeName(value) || (words > 2 && isHashOrId(value))) return false;
  if (looksLikePassword(value)) return true;
  if (isCommonWord(value) || !/^[A-Za-z][A-Za-z-]+$/.test(value)) return false;
  if (quoted) return stated || (words === 0 && text[start - 1] !== "`" && !PREDICATE.test(value) && value.length >= 6);
  if (told && isCoinage(value) && (stated || /[:=>]\W*$|(?:just|use|try|enter) $/.test(between))) return true;
  if (!stated || /(?:to|be):? $/.test(between)) return false;
  const endsSentence = /^[.,]?(?:\s*$|\r?\n|["\x01])|^[.,] |^ and /.test(
    text.slice(start + value.length, start + value.length + 5),
  );
  return /^[a-z]+(?:-[a-z]+){3,}$/.test(value) || (endsSentence && value.length >= 6 && !PREDICATE.test(value));
}

function isToldKey({ value, noun, between, words, bracketed }: Telling, before: string): boolean {
  const told = TELLS.test(between);
  if (/^pin/i.test(noun)) return /^\d{4,8}$/.test(value) && words < 7 && (told || (noun === "PIN" && words === 0));
  if (/^(?:pass|secret)$/i.test(noun) && words === 1 && /\b(?:is|was):? $/.test(between))
    if (!isCodeName(value) && looksLikePassword(value)) return true;
  if (/^(?:pass|secret)$/i.test(noun) && (words === 0 || (told && words < 6)) && noun !== "PASS")
    if (
      (isSurelyPassword(value) && !isHashOrId(value)) ||
      (isPassphrase(value) && (told || /[,/] ?$/.test(before)) && value.includes("-"))
    )
      return true;
  if (OTHER_KEY.test(before) || value.length < 16 || !/^[\w+/=.~-]+$/.test(value) || !looksRandom(value)) return false;
  const named =
    /^(?:secret|token|cookie)/i.test(noun) ||
    /(?:api|access|secret|license|signing|encryption|the|my|this) $/i.test(before);
  if (/^(?:pass|login)$/i.test(noun) && words > 0) return false;
  if (isHashOrId(value)) return named && (told || (words === 0 && !bracketed) || /^ for\b/.test(between));
  if (/^[a-z]{2,8}[_-][A-Za-z0-9]+$|^sha\d|\.[a-z]{2,4}$/.test(value) && words > 1 && !told) return false;
  return told || (value.length >= 20 && (words === 0 || named));
}

/** Walks along the sentence from the noun, to the first word that can be its value. */
function read(match: RegExpExecArray, text: string, found: Span[]): void {
  const noun = match[0];
  const password = PASSWORDS.includes(noun.toLowerCase()) || /^mot de/i.test(noun);
  const from = match.index + noun.length;
  for (let words = 0, at = from; words <= MOST_WORDS; words++) {
    NEXT_GAP.lastIndex = at;
    if (!NEXT_GAP.test(text)) return;
    at = NEXT_GAP.lastIndex;
    ASIDE.lastIndex = at;
    if (ASIDE.test(text)) {
      at = ASIDE.lastIndex;
      continue;
    }
    PLAIN_WORD.lastIndex = at;
    const word = PLAIN_WORD.exec(text)?.[0];
    const ordinary = word && word.length < 6 && /^[a-z]+ $/.test(text.slice(at, at + word.length + 1));
    const located = ordinary ? undefined : valueAt(text, text[at] === "(" ? at + 1 : at);
    if (located) {
      const value = located.quoted ? located.value : located.value.replace(/[.,;:?)*]+$/, "");
      const telling = {
        start: located.start,
        quoted: located.quoted,
        value,
        noun,
        words,
        between: text.slice(from, at),
        bracketed: text[at] === "(",
      };
      const secret = password ? isToldPassword(telling, text) : isToldKey(telling, lineBefore(text, match.index, 14));
      if (secret && !isStandIn(value) && !isPathOrUrl(value)) {
        found.push({ start: located.start, end: endOf(text, telling), class: password ? "password" : "secret" });
        return;
      }
    }
    if (
      !word ||
      word.endsWith(".") ||
      (word.endsWith(")") && !text.slice(from, at + 1).includes("(")) ||
      (CHANGES_SUBJECT.test(word) && !/\b(?:I|we|you|they|he|she) $/.test(text.slice(from, at)))
    )
      return;
    if (words === 0 && !FOLLOWS_NOUN.test(word)) return;
    // The noun again starts a walk of its own.
    if (word === noun) return;
    at += word.length;
  }
}

/** Secrets as people tell them to an agent: "the staging password is …". */
export const prose: Rule[] = [
  {
    triggers: NOUNS.map((noun) => noun.replace(/ñ.*/, "")),
    pattern: new RegExp(`(?<![\\w$.]|checksum/)(?:${NOUNS.join("|")})(?=[ :,?*]|'s)(?! [={+]|: [a-z]+[;,])`, "iy"),
    read,
  },
];
