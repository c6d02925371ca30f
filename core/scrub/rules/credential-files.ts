import { BREAK, type Rule, type Span, tailRule } from "../rule";
import { inArn, isStandIn, looksRandom } from "./values";

const real = (value: string): boolean => !isStandIn(value);

/** An AWS secret key has no prefix. The console's CSV and many scripts put it beside the key id. */
function readAwsPair(match: RegExpExecArray, text: string, found: Span[]): void {
  const from = match.index + match[0].length;
  const secret = /(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/=])/.exec(text.slice(from, from + 200));
  if (secret && /[A-Z]/.test(secret[0]) && looksRandom(secret[0]) && !secret[0].includes("EXAMPLE")) {
    found.push({ start: from + secret.index, end: from + secret.index + 40, class: "api-token" });
  }
}

/** Files whose secrets have a place rather than a name. */
export const credentialFiles: Rule[] = [
  { triggers: ["akia", "asia"], pattern: /A[KS]IA[A-Z0-9]{16}/y, read: readAwsPair },
  // .netrc
  tailRule(
    "password",
    ["login "],
    new RegExp(`login \\S{1,128}(?:${BREAK}|\\s[\\s\\d+]{0,16})password[ \\t]{1,8}([^\\s"\x01]{3,256})`, "y"),
    (value, match) =>
      real(value) && /machine|default/.test(match.input.slice(Math.max(0, match.index - 120), match.index)),
  ),
  // .pgpass
  tailRule(
    "password",
    [":0000:", ":*:"],
    /(?<=(?:^|[\s"'\x01+:=-])(?:[A-Za-z*][\w.-]{0,100}|\d{1,3}(?:\.\d{1,3}){3})):(?:[56]\d{3}|\*):[A-Za-z*][\w-]{0,63}:[A-Za-z*][\w.@-]{0,63}:([^\s"'\x01]{3,128})/y,
    (value, match) => real(value) && !inArn(match.input, match.index),
  ),
  // /etc/shadow and .htpasswd
  tailRule(
    "password",
    ["$0$", "$0a$", "$0b$", "$0y$", "$y$", "$apr0$", "$argon0"],
    /\$(?:[156y]|2[aby]|apr1|argon2(?:id|i|d))\$[\w=,.$/+-]{20,200}/y,
  ),
  tailRule("password", [":{sha}", ":{ssha}"], /:\{S?SHA\}([\w+/=]{20,100})/y),
  // a cookie jar
  tailRule(
    "cookie",
    ["\ttrue\t", "\tfalse\t"],
    /\t(?:TRUE|FALSE)\t\d{1,12}\t[\w.-]{1,80}\t([^\s"\x01]{8,4096})/y,
    real,
  ),
  // the private members of a JSON Web Key
  tailRule(
    "private-key",
    ['"d"', '"p"', '"q"', '"dp"', '"dq"', '"qi"', '"k"', "\x01d\x01"],
    /["\x01](?:d|p|q|dp|dq|qi|k)["\x01]: ?["\x01]([\w-]{40,2048})(?=["\x01])/y,
    (value, match) =>
      looksRandom(value) && match.input.slice(Math.max(0, match.index - 3000), match.index + 3000).includes("kty"),
  ),
];
