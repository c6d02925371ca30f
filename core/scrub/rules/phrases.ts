import { lineBefore, QUOTES, type Rule, type Span, tailRule, WIDE_BREAK } from "../rule";
import { View } from "../view";
import { isPlainName } from "./names";
import { isLikelyPassword, isSurelyPassword, looksChosen, looksLikeKey, mayBePassword } from "./passwords";
import { placed } from "./placed";
import { isHashOrId, isStandIn, looksRandom } from "./values";

const Q = `[${QUOTES}]?`;
const WORD = `[^\\s${QUOTES}]`;
const spelled = (text: string): string => new View(text).text;

/** Anywhere in a sentence about a password, a word that is shaped like one. */
function readSentence(match: RegExpExecArray, text: string, found: Span[]): void {
  const before = lineBefore(text, match.index, 100);
  for (const { 0: word, index } of (before + match[0]).matchAll(
    /(?<=^|[\s"'`(\x01\x02])[\w!@#$]{6,40}(?=[.,;?)]{0,2}(?:[\s"'`\x01\x02]|$))/g,
  )) {
    const start = match.index - before.length + index;
    const quoted = text[start - 1] === "`" && /^[a-z]{4,}\d{2,}$/.test(word) && isLikelyPassword(word);
    const told =
      /^pass/i.test(match[0]) &&
      /(?:\b(?:is|was|to|enter|use|used|try|type)|password,) ["'`\x01]?$/i.test(
        text.slice(Math.max(0, start - 12), start),
      ) &&
      /^[a-z]{4,}\d{3,}$|^(?=.*[A-Z])(?=.*\d)(?=.*[g-z])[A-Za-z\d]{8,}$/.test(word) &&
      isLikelyPassword(word);
    if (quoted || told || looksChosen(word)) found.push({ start, end: start + word.length, class: "password" });
  }
}

/** In a sentence about a key, a word that a machine made and that has not the shape or the label of an id. */
function readKeySentence(match: RegExpExecArray, text: string, found: Span[]): void {
  const before = lineBefore(text, match.index, 160);
  const sentence = before + match[0];
  if (/\b(?:public|ssh-\w+|publishable|idempotency|cache|primary|host|page|fingerprint)\b/i.test(sentence)) return;
  for (const { 0: word, index } of sentence.matchAll(
    /(?<=(?:^|\s)["'`(\x01]?)[\w+/=-]{20,128}(?=[.,;?)"'`\x01]{0,2}(?:\s|"|$))/g,
  )) {
    const label = /\b(\w+)\W+(?:is \W*)?$/.exec(sentence.slice(Math.max(0, index - 30), index))?.[1] ?? "";
    const hashed =
      isHashOrId(word) &&
      (word.length !== 32 ||
        !/ key(?: is| for|\W*$|\W\W|\n)/.test(match[0]) ||
        /md5|hash|sum\b|\bid\b|etag|trace|commit|[=:{]\s*["']/i.test(sentence));
    const identifies =
      hashed || /^[a-z]{2,8}_[A-Za-z\d]+$|^[\w-]+=\w/.test(word) || (isPlainName(label) && label !== "file");
    const start = match.index - before.length + index;
    if (!identifies && /\d/.test(word) && looksLikeKey(word))
      found.push({ start, end: start + word.length, class: "secret" });
  }
}

/** Turns of phrase that give a secret away, where it does not simply follow its noun. */
export const phrases: Rule[] = [
  {
    triggers: ["password", "passphrase", "credentials", "creds", "log in", "sign in", "login"],
    pattern:
      /(?<![\w.])(?:pass(?:word|phrase)|credentials|creds|log ?in|sign in)(?=[ ,.?s])[^\r\n]{0,140}(?:\r?\n[^\r\n]{0,60})?(?<![^\s\x01\x02"](?=\S))/iy,
    read: readSentence,
  },
  // A line about a password, and the password alone on the next
  placed(
    ["password", "passphrase"],
    new RegExp(
      `pass(?:word|phrase)\\b[^\\r\\n]{0,120}:(?:${WIDE_BREAK}){1,2}([^\\s${QUOTES}]{6,128})(?=[ \\t]*(?:$|[\\r\\n"]))`,
      "diy",
    ),
    (value) => isLikelyPassword(value) && !/[;,:{(]$/.test(value),
  ),
  placed(
    ["password", "passphrase"],
    new RegExp(
      `pass(?:word|phrase)\\b[^\\r\\n.,]{0,40}[.,!?] (?:just )?(?:it's|it is|type|enter|try) ${Q}(${WORD}{5,80}[^\\s${QUOTES}.,])`,
      "diy",
    ),
  ),
  placed(["password from "], new RegExp(`password from ${Q}(${WORD}{5,80})${Q} to `, "diy")),
  // Google and Apple give an app's password as four groups of four letters.
  placed(
    ["password"],
    /password\b[^\r\n]{0,60}?(?:is|:|=) ?["'`\x01]?([a-z]{4}(?:[ -][a-z]{4}){3})(?![\w-]| [a-z])/diy,
    (value) => looksRandom(value.replace(/\W/g, "")),
  ),
  // Chinese, Japanese and Russian, as a view spells them
  placed(
    ["密码", "密碼", "パス", "оль"].map(spelled),
    new RegExp(
      `(?:${["密码", "密碼", "パスワード", "(?<=ар)оль"].map(spelled).join("|")})(?:${spelled("[是为は]")}|:| -) ?${Q}([!#-&(-~]{5,80})`,
      "dy",
    ),
  ),
  // An answer to the question
  placed(
    ["password?"],
    new RegExp(`password\\?\\s{1,4}(?:\\w{1,12}: |> )?(?:[Ii]t's )?(${WORD}{5,80})(?=$|[\\r\\n"])`, "diy"),
  ),
  placed(["password, "], new RegExp(`password, ${Q}(${WORD}{5,80})${Q}, `, "diy"), isSurelyPassword),
  placed(
    ["make ", "enter "],
    new RegExp(`(?:make|enter) ${Q}(${WORD}{5,80})${Q} (?:at )?the (?:\\w{1,16} ){0,2}password`, "diy"),
  ),
  placed(["password from "], new RegExp(`password from \\S{1,80} to ${Q}(${WORD}{4,80}[^\\s${QUOTES}.,])`, "diy")),
  // "Summer2024!" needs no sentence.
  placed(
    ["00!", "@000"],
    /(?=\d\d!|@\d{3})(?<=(?<![^\s"'`:=,(\x01\x02])(?=(?!Happy|React|Node|Object)([A-Z][a-z]{3,12}(?:\d{2,4}!{1,2}|@\d{3,4}!?))(?:[\s"'`,\x01\x02]|$|\.\s))\w{4,15})/dy,
  ),
  tailRule(
    "password",
    ["now it's ", "now it is ", "new one is "],
    /(?:now it(?:'s| is)|new one is) (?<=password[^\n]{0,120})[`"'\x01]?([^\s`"'\x01]{4,100}[^\s`"'\x01.,])/iy,
    mayBePassword,
  ),
  tailRule("password", ["password+"], /password\+(?:is|to|was)\+([^+&\s"'\x01]{4,128})/iy, mayBePassword),
  tailRule(
    "password",
    ["new value: "],
    /New value: (?<=[Pp]assword[^\n]{0,120}\n[^\n]{0,60})([^\s"\x01]{6,200})/y,
    mayBePassword,
  ),
  // A wallet's recovery words
  tailRule(
    "secret",
    ["mnemonic", "seed", "recovery"],
    new RegExp(
      `(?:mnemonic|(?:seed|recovery)[_ ]?phrase)${Q}(?: is|:| ?=) ?${Q}([a-z]{3,8}(?: [a-z]{3,8}){11,23})\\b`,
      "iy",
    ),
    (value) => !/\b(?:the|and|for|with)\b/.test(value),
  ),
  {
    triggers: [" key", " token", " secret"],
    pattern:
      / (?<=[a-z] )(?:key|token|secret)(?=[ ,.?):]|\r?\n)(?=[^\r\n]{0,140}(?:\r?\n[^\r\n]{0,8})?[\w+/-]{20}|(?<=[\w+/-]{20}[^\r\n]{1,80}))[^\r\n]{0,140}(?:\r?\n\S{20,128})?(?![^\s"])/y,
    read: readKeySentence,
  },
  tailRule(
    "password",
    ["protected with ", "encrypted with ", "unlock it with ", "logged in with ", "log in with ", "login with "],
    new RegExp(`(?:protected|encrypted|unlock it|log(?:ged)? ?in) with ${Q}(${WORD}{5,80}[^\\s${QUOTES}.,])`, "y"),
    isLikelyPassword,
  ),
  placed(
    [" to log", " to sign in", " to unlock"],
    new RegExp(` to (?:log ?in|sign in|unlock)(?<=\\b[Uu]se ${Q}(${WORD}{5,80})${Q} to [a-z ]{5,7})`, "dy"),
  ),
  placed(
    [" (the ", " (my ", " (pass"],
    new RegExp(` \\((?<=\\s${Q}(${WORD}{5,80})${Q} \\()(?:(?:the|my) (?:\\w{1,16} ){0,2})?password\\)`, "dy"),
  ),
  // A browser's password field, as an agent types in it or sees it
  placed(
    ["password"],
    new RegExp(
      `password(?:[\\w ]{0,24}[${QUOTES}],(?:[^\\n{}]{0,60},)? ?[${QUOTES}]text[${QUOTES}]: ?[${QUOTES}]|(?<=textbox .{9,40})[^\\n:]{1,60}: ${Q})(${WORD}{5,128})(?=$|[\\r\\n${QUOTES}])`,
      "diy",
    ),
    mayBePassword,
  ),
  placed(["password "], /password (?:[a-z]{1,12} ){0,4}\(([^\s()]{6,80})\)/diy, isSurelyPassword),
  placed(
    [" in as "],
    new RegExp(
      ` in as (?<=(?:log|sign)\\w{0,4} in as )\\S{2,60} (?:with|using) ${Q}(${WORD}{5,80}[^\\s${QUOTES}.,])`,
      "dy",
    ),
  ),
  placed(
    [
      " as the ",
      " as my ",
      " as your ",
      " as pass",
      " for the ",
      " for my ",
      " for your ",
      " for pass",
      " is pass",
      " is your ",
      " is the ",
      " is my ",
    ],
    new RegExp(
      ` (?:as|for|is) (?:(?:the|my|your) (?:\\w{1,16} ){0,2})?pass(?:word|phrase)(?<=(?:^|[\\s${QUOTES}])(${WORD}{5,80})${Q} (?:as|for|is) [\\w ]{8,50})`,
      "diy",
    ),
    // "try mapleotter as the password", but not "use Bitwarden as the password manager"
    (value, match) =>
      isLikelyPassword(value) ||
      (mayBePassword(value) &&
        /^ (?:as|is) /.test(match[0]) &&
        !/^ (?!for |of |to |on |and )[a-z]/.test(
          match.input.slice(match.index + match[0].length, match.index + match[0].length + 5),
        )),
  ),
  placed(
    [" as the ", " as my ", " as your ", " is the ", " is my ", " is your "],
    new RegExp(
      ` (?:as|is) (?:the|my|your) (?:\\w{1,16} ){0,2}(?:api key|token|secret)(?<=(?:^|[\\s${QUOTES}])(${WORD}{16,200})${Q} (?:as|is) [\\w ]{8,50})(?! ?(?:id|fix|commit))`,
      "diy",
    ),
    (value) => looksRandom(value) && !isStandIn(value),
  ),
  placed(
    ["login", "log in", "logged in", "sign in", "creds", "credentials", "user/pass", "username/pass"],
    new RegExp(
      `(?:log(?:ged)? ?in|sign in|creds|credentials|user(?:name)?/pass(?:word)?)(?: (?:for|to|on)(?: [\\w.-]{1,30}){1,3}?)?(?: (?:is|are|with|as|using))?[:*]{0,3} ${Q}[\\w@.-]{2,60}${Q}(?: ?/ ?|:| and )${Q}(${WORD}{4,80}[^\\s${QUOTES}.,)])`,
      "diy",
    ),
  ),
];
