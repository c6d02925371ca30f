import { type Rule, type Span, tailRule } from "../rule";
import { PROVIDER_FORMATS } from "./provider-formats";
import { isStandIn, looksRandom } from "./values";

const ALPHABETS: Record<string, string> = {
  A: "[A-Za-z0-9]",
  W: "[\\w-]",
  B: "[\\w+/=-]",
  H: "[0-9a-fA-F]",
  U: "[A-Z0-9]",
  D: "[\\w.-]",
};

/** Names such as `sk-learn-model-selection` or `npm_config_registry` share a token's prefix, and not its noise. */
function isToken(body: string): boolean {
  const words = /^(?:[a-z]{1,14}\d{0,4}|[A-Z]{1,14}\d{0,4}|\d{1,4}|(?:[A-Z]?[a-z]{2,14}){1,8})$/;
  if (
    body.length < 120 &&
    body
      .split(/[-_./]/)
      .every(
        (part) =>
          !part || (part.length < 15 ? words.test(part) : /^(?:[A-Z][a-z]{2,}|[a-z]{3,12}(?=[A-Z]))+$/.test(part)),
      )
  )
    return false;
  return !/EXAMPLE|x{6}|X{6}|^(.)\1+$|\.{3}|^your[-_]/.test(body);
}

function prefixed(prefixes: string[], body: string): Rule {
  const start = prefixes.map((prefix) => prefix.replace(/[.+/$|]/g, "\\$&")).join("|");
  // Issuers lengthen their tokens, so after a distinctive prefix the last part may run on.
  const distinctive = prefixes.every((prefix) => prefix.length >= 5 && /[_.-]/.test(prefix));
  const rest = (distinctive ? body.replace(/(?<=[AWH]\{\d+)\}$/, "+}") : body).replace(
    /([AWBHUD])\{(\d+)(\+?)\}/g,
    (_, kind, size, more) => `${ALPHABETS[kind]}{${size}${more && ",2048"}}`,
  );
  // A long prefix proves itself, even glued to a word. A short one must start a word.
  let edge = prefixes.every((prefix) => prefix.length >= 6) ? "" : "(?<![A-Za-z0-9])";
  // Letters alone also turn up inside base64, and a plain word inside a longer name.
  if (edge && /^[A-Za-z0-9]+$/.test(prefixes.join(""))) edge += "(?<![A-Za-z0-9+/]{32})";
  if (/^(?:api-|key-|live_)/.test(start)) edge += "(?<![A-Za-z0-9][_-])";
  return {
    triggers: prefixes,
    pattern: new RegExp(`${edge}(?:${start})(${rest})(?![A-Za-z0-9])`, "y"),
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const dots = /\.{0,2}$/.exec(match[0].slice(-2))?.[0].length ?? 0;
      if (isToken(match[1] as string))
        found.push({ start: match.index, end: match.index + match[0].length - dots, class: "api-token" });
    },
  };
}

/** A token whose telltale is in its middle or at its end. The pattern's first group looks back to its start. */
function marked(trigger: string, pattern: RegExp): Rule {
  return {
    triggers: [trigger],
    pattern,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      if (!isStandIn(match[1] + match[0]))
        found.push({
          start: match.index - (match[1] as string).length,
          end: match.index + match[0].length,
          class: "api-token",
        });
    },
  };
}

const KINDS = ["live", "sk", "pat", "api", "secret", "token"];

export const providers: Rule[] = [
  ...PROVIDER_FORMATS.map(([, prefixes, body]) => prefixed(prefixes.split(" "), body)),
  marked("0:aa", /(?<=(?<!\d)(\d{7,11}))\d:AA[\w-]{32,34}/y), // Telegram
  marked(".atlasv0.", /(?<=([A-Za-z0-9]{14}))\.atlasv1\.[\w=-]{60,200}/y), // HCP Terraform
  marked("-us0", /(?<=\b([0-9a-f]{32}))-us\d{1,2}\b/y), // Mailchimp
  marked("0q~", /(?<=([\w.~-]{3}))\dQ~[\w.~-]{31,34}/y), // Microsoft Entra
  marked("jqqj00", /(?<=([A-Za-z0-9]{52}))JQQJ99[A-Za-z0-9]{26,30}={0,2}/y), // Azure services and DevOps
  marked("+ast", /(?<=([A-Za-z0-9+/]{76}))\+ASt[A-Za-z0-9+/]{6}==/y), // Azure Storage
  marked("nral", /(?<=([0-9a-fA-Fx]{36}))NRAL\b/y), // New Relic licence
  // An issuer that is not in the table, but follows the custom of naming the kind of token in its prefix
  {
    triggers: KINDS.map((kind) => `_${kind}_`),
    pattern: new RegExp(`_(?:${KINDS.join("|")})_([A-Za-z0-9]{24,512})(?<=\\b([a-z]{2,12})_[a-z]+_\\1)(?!\\w)`, "y"),
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const [whole, body = "", issuer = ""] = match;
      if (!/^(?:pk|pub|public|cs|cache|page|idempotency)$/.test(issuer) && looksRandom(body) && isToken(body))
        found.push({ start: match.index - issuer.length, end: match.index + whole.length, class: "api-token" });
    },
  },
  // Discord: a numeric id in base64, a time and a signature
  tailRule(
    "api-token",
    [
      "mta",
      "mte",
      "mti",
      "mtm",
      "mtq",
      "mtu",
      "mty",
      "mtc",
      "mtg",
      "mtk",
      "mz",
      "nj",
      "nz",
      "odc",
      "odg",
      "odk",
      "ota",
      "oty",
      "otk",
    ],
    /(?<!\w)[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])/y,
    isToken,
  ),
];
