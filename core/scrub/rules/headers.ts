import { type Rule, type Span, tailRule } from "../rule";
import { isPlainName } from "./names";
import { looksLikeKey } from "./passwords";
import { isCodeName, isStandIn, looksRandom } from "./values";

const credential = (value: string): boolean =>
  !isStandIn(value) && (looksRandom(value) || (/[\d=]/.test(value) && !/^[A-Za-z_.]+[\d=]?$/.test(value)));
const ATTRIBUTES = /^(?:path|domain|expires|max-age|samesite|priority|version|theme|lang|locale|tz|timezone)$/i;

function readCookies(match: RegExpExecArray, _text: string, found: Span[]): void {
  const list = match[1] as string;
  const offset = match.index + match[0].length - list.length;
  for (const pair of list.matchAll(/(?:^|;\s*)([\w.%-]{1,80})=([^;\s]+)/g)) {
    const [whole, name = "", value = ""] = pair;
    const end = offset + pair.index + whole.length;
    if (
      !ATTRIBUTES.test(name) &&
      value.length >= (/sess|sid|token|auth/i.test(name) ? 6 : 8) &&
      !isStandIn(value) &&
      !/[()]/.test(value)
    )
      found.push({ start: end - value.length, end, class: "cookie" });
  }
}

export const headers: Rule[] = [
  tailRule(
    "authorization",
    ["authorization"],
    /authorization["'`\x01\x02]?\]?[ \t]{0,4}(?:[:=]|=>|,(?:\r?\n[ \t]{0,12})?)[ \t]{0,4}\[?["'`\x01\x02]?(?:[A-Za-z][\w-]{1,20} {1,2}(?:token=["\x01]?)?)?([\w.~+/:|-]{6,8192}={0,2})(?![\w(=])/iy,
    (value, match) =>
      (credential(value) && !isCodeName(value) && !value.startsWith("AWS4-")) ||
      (/basic /i.test(match[0]) && /^[^:]+:.+$/.test(Buffer.from(value, "base64").toString("latin1"))),
  ),
  tailRule("authorization", ["bearer "], /bearer {1,2}([\w.~+/|-]{12,8192}={0,2})/iy, credential),
  tailRule("authorization", ["basic "], /Basic ([A-Za-z0-9+/]{8,1024}={0,2})/y, (value) =>
    /^[ -9;-~]+:[ -~]+$/.test(Buffer.from(value, "base64").toString("latin1")),
  ),
  // A header of the service's own, which a command sends
  tailRule(
    "authorization",
    ['-h "x-', "-h 'x-", "-h \x01x-", "headers=x-"],
    /(?:-H .|HEADERS=)[xX]-([\w-]{1,60})[:=] ?([^\s,"'\x01]{16,2048})/y,
    (value, match) =>
      looksLikeKey(value) && !isPlainName(match[1] as string) && !/trace|sha\d|match/i.test(match[1] as string),
  ),
  // A cookie that only its attributes give away
  {
    triggers: ["; path=", "; max-age=", "; expires=", "; domain=", "; httponly", "; secure", "; samesite="],
    pattern:
      /; (?=path=|max-age=|expires=|domain=|httponly|secure|samesite=)(?<=(?<![\w.%-]|; )([\w.%-]{1,80})=["\x01]?([^\s;"'`\x01\x02]{16,1024})(["\x01]?); )/iy,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const [, name = "", value = "", quote = ""] = match;
      const end = match.index - quote.length;
      if (!ATTRIBUTES.test(name) && credential(value)) found.push({ start: end - value.length, end, class: "cookie" });
    },
  },
  tailRule("authorization", ["auth plain ", "auth xoauth"], /AUTH (?:PLAIN|XOAUTH2) ([A-Za-z0-9+/]{8,4096}={0,2})/y),
  tailRule("authorization", [", response="], /, response=["\x01]?([0-9a-f]{32,64})/y),
  {
    triggers: ["cookie", " -b "],
    pattern:
      /(?:cookies?["'\x01\x02]?\]?[ \t]{0,2}[:=, ]| -b )[ \t]{0,2}[[b]?["'\x01\x02]?([\w.%-]{1,80}=[^\r\n"'`\x01\x02]{1,8192})/iy,
    read: readCookies,
  },
];
