import { type Rule, type Span, tailRule } from "../rule";
import { isStandIn, looksRandom } from "./values";

function readUserInfo(match: RegExpExecArray, _text: string, found: Span[]): void {
  const [, user = "", password] = match;
  const start = match.index + 3;
  if (password && !isStandIn(password) && !/^\d{1,5}[/?]/.test(password) && password !== "x-oauth-basic") {
    const from = start + user.length + 1;
    found.push({ start: from, end: from + password.length, class: "url-credential" });
  }
  if (user.length >= 20 && looksRandom(user)) found.push({ start, end: start + user.length, class: "url-credential" });
}

const webhook = (trigger: string, path: string): Rule =>
  tailRule(
    "url-credential",
    [trigger],
    new RegExp(`${trigger.replaceAll(".", "\\.")}${path}`, "y"),
    (value) => !isStandIn(value),
  );

export const urls: Rule[] = [
  {
    // A password may hold "@" or "/", so it runs to the last "@" that a host follows.
    triggers: ["://"],
    pattern:
      /:\/\/([^\s:/"'<>\x01\x02]{0,256}?)(?::([^\s"'`/\x01\x02]{1,256}|[^\s"'`@\x01\x02]{1,256}))?@(?=[\w[$({<])/y,
    read: readUserInfo,
  },
  {
    triggers: ["@tcp("],
    pattern: /(?<=\b\w{1,40}:([^\s"'\x01]{3,128}))@tcp\(/y,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const password = match[1] as string;
      if (!isStandIn(password))
        found.push({ start: match.index - password.length, end: match.index, class: "url-credential" });
    },
  },
  tailRule(
    "url-credential",
    ["jdbc:oracle:"],
    /jdbc:oracle:\w{1,8}:\w{1,40}\/([^\s@"']{3,128})(?=@)/y,
    (value) => !isStandIn(value),
  ),
  tailRule("url-credential", ["rtmp://", "rtmps://"], /rtmps?:\/\/[\w.:-]{3,100}\/\w{1,20}\/([\w-]{16,200})/y),
  tailRule(
    "url-credential",
    ["connect("],
    /connect\(["'\x01]\w{1,40}\/([^\s@"'\x01]{3,128})(?=@\w)/y,
    (value) => !isStandIn(value),
  ),
  tailRule(
    "url-credential",
    ["?code=", "&code=", "?appid=", "&appid="],
    /[?&](?:code|appid)=([\w.~%=/-]{20,2048})/y,
    looksRandom,
  ),
  webhook("hooks.slack.com/", "(?:services|workflows|triggers)/([\\w/]{20,200})"),
  webhook("/api/webhooks/", "\\d{15,22}/([\\w-]{40,100})"),
  webhook("webhook.office.com/", "webhookb2/([\\w@/-]{40,400})"),
  webhook(".infura.io/", "(?:ws/)?v3/([\\da-f]{32})"),
  webhook(".alchemy.com/", "v2/([\\w-]{20,64})"),
  webhook(".quiknode.pro/", "([\\da-f]{32,64})"),
  webhook("hc-ping.com/", "([\\w-]{20,40})"),
  // A link that signs its holder in
  tailRule(
    "url-credential",
    ["/reset", "password/", "/magic", "/invit"],
    /(?:\/reset|password|\/magic-?link|\/invit(?:e|ation)s?)\/([\w-]{20,200})(?![\w.])/y,
    (value) => looksRandom(value) && !/^[\da-f]{8}-/.test(value),
  ),
  webhook("hooks.zapier.com/", "hooks/catch/(\\d{3,12}/\\w{5,20})"),
];
