import { lineBefore } from "../rule";

/** How much a name says about its value. A `weak` name counts only when the value looks random. */
export type Strength = "password" | "secret" | "token" | "weak";

export const classOf = (strength: Strength): "password" | "secret" => (strength === "password" ? "password" : "secret");

/** Matches a whole word against patterns that are separated by white space. */
export const anyOf = (patterns: string): RegExp => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);

const PASSWORD =
  /(?:password|passwd|passphrase|passcode|passwort)s?$|^(?:ssh|db|store|key|require|smtp|user|admin|root|bind|mysql|pg|sql|ftp|mail|redis|proxy|wifi|auth|my|new|old)?(?:pass|pw)$|(?:pwd|pswd|passw|authtok)$|^(?:psk|pin)$/;
const SECRET =
  /secrets?$|^secret(?:string|text)$|(?:api|access|secret|private|auth|license|master)keys?$|^(?:credentials?|creds?|masterauth|pepper)$/;
const KEY_KINDS = anyOf(`
  api access secret private priv signing sign encryption encrypt enc crypto master license licence auth preshared
  subscription admin hmac aes jwt unseal recovery`);
/** These as often name an entry in a map or a store. */
const VAGUE_KINDS = anyOf(`
  client app application account shared service session deploy consumer write ingest integration routing storage
  role functions server webhook sdk developer`);
const OTHER_PASSES = anyOf(`
  first second third last next final single multi render shadow compiler optimi[sz]ation low high band tests? should
  must did num total all per one two`);
const PLAIN_KEYS = anyOf(`
  public pub publishable foreign cache sort partition row object s3 idempotency translation i18n hot host
  site project issue unique group map lookup index hash query route gpg dedupe? commit lock cookie`);
const PLAIN_TOKENS = anyOf(`
  page next prev continuation pagination cursor sync cancellation cancel idempotency request eos bos pad unk sep cls
  mask max min design last first current start end stop`);
/** After the keyword, these make the name about a secret rather than of one. */
const DESCRIPTORS = anyOf(`
  files? filename path dir url uri endpoint names? ids? type kind length len size count limit min max fields? label
  hint help text message msg error err title prompt placeholder policy regex pattern rules? env var ref arn header
  prefix suffix format mode method provider algorithm alg version ttl expiry expires expiration timeout lifetime at
  in enabled required reset input strength usage used index stdin command cmd location source store manager class
  param scope scopes user username domain host port authentication encoders? fingerprint changed description validators?
  hashers? budget address policies classes algorithms`);

const strengths = new Map<string, Strength | undefined>();

function judge(name: string): Strength | undefined {
  if (/^vault_\w*secret_id$/i.test(name)) return "secret";
  if (/^key_?material$/i.test(name)) return "password";
  if (/^sonar[._]login$|^BUNDLE_\w+__\w+$/i.test(name)) return "token";
  if (/^(?:OLD)?PWD$/.test(name)) return "token";
  const words = (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
  const shouted = !/[a-z]/.test(name) && words.length > 1;
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] as string;
    const before = words[at - 1] ?? "";
    if (DESCRIPTORS.test(word) && !(word === "id" && before === "session")) return undefined;
    let strength: Strength | undefined;
    if (word === "pass" && OTHER_PASSES.test(before)) strength = "token";
    else if (PASSWORD.test(word))
      strength = word === "pin" || (word === "pass" && words.length === 1) ? "token" : "password";
    else if (SECRET.test(word)) strength = "secret";
    else if (word.endsWith("token")) {
      if (PLAIN_TOKENS.test(before) || words[at - 2] === "public") return undefined;
      strength = shouted || KEY_KINDS.test(before) ? "secret" : "token";
    } else if (word === "key" || word === "keys") {
      if (PLAIN_KEYS.test(before)) return undefined;
      strength = KEY_KINDS.test(before) ? "secret" : shouted || VAGUE_KINDS.test(before) ? "token" : "weak";
    } else if (word === "auth" || word === "bearer" || (word === "pat" && shouted)) strength = "token";
    else if (
      /^(?:sig|signature|salt|sid|[a-z]*sessionid|[a-z]*sessid|session|tokens|hmac|jwt)$/.test(word) ||
      (word === "license" && shouted) ||
      /(?:^|_)seed$/i.test(name)
    )
      strength = "weak";
    if (!strength || (word === "session" && at < words.length - 1)) continue;
    if (/^(?:is|has|use|show|hide|no|require|requires|forgot|ask|allow|existing)$/.test(before)) return undefined;
    const qualified = words
      .slice(at + 1)
      .every((rest) =>
        /^(?:prod|production|dev|staging|test|live|old|new|value|base|b|plain|raw|hex|string|str|text|ident|data|confirm|confirmation|v)$/.test(
          rest,
        ),
      );
    return qualified ? strength : shouted || (word === "password" && /[_-]/.test(name)) ? "token" : "weak";
  }
  return undefined;
}

/** Reads a variable, key or flag name, in any casing style. */
export function strengthOf(name: string): Strength | undefined {
  if (!strengths.has(name)) {
    if (strengths.size > 20_000) strengths.clear();
    strengths.set(name, judge(name));
  }
  return strengths.get(name);
}

const IDENTIFYING = anyOf(
  "sha\\d* hash digest checksum commit rev uuid guid etag kid sub aud iss issuer image email public nonce cursor",
);

/** Among secrets, a member with such a name is still not one. */
export function isPlainName(name: string): boolean {
  const last = /(?:[A-Z]+|[A-Z]?[a-z]+)\d*$/.exec(name)?.[0].toLowerCase() ?? "";
  return DESCRIPTORS.test(last) || IDENTIFYING.test(last) || /public|publishable/i.test(name);
}

export const KEYWORDS: string[] =
  "pass pw pswd secret token key auth cred psk pin sig salt sess sid _pat pepper bearer license hmac seed jwt .login __com __io".split(
    " ",
  );

/** From a keyword to the end of its name, as one group. The lookahead keeps out words that only contain a keyword. */
export const SECRET_WORD = `(?!auth(?:or|ent)|pass(?:e[ds]|ing)|sign(?!at|ing)|ping|side|key[bwf]|tokeni|sess(?!(?:ion)?[_-]?id|ion\\b))((?:${KEYWORDS.join("|").replaceAll(".", "\\.")})(?:[\\w-]{0,40}|\\.value))(?![\\w-])`;

const KIND_BEFORE = /\b(?:api|access|secret|private|license|signing|encryption|auth|master|admin) $/i;

function startOfName(text: string, at: number): number {
  let start = at;
  for (; start > at - 64; start--) {
    const code = text.charCodeAt(start - 1);
    const letter = (code | 32) >= 97 && (code | 32) <= 122;
    if (!(letter || (code >= 45 && code <= 57 && code !== 47) || code === 95)) break;
  }
  return start;
}

/** The whole name that ends with a match's first group. A bare "key" takes the word before it, as in "API key". */
export function nameAt(text: string, match: RegExpExecArray): { name: string; written: string; start: number } {
  const start = startOfName(text, match.index);
  const written = text.slice(start, match.index) + match[1];
  const kind = /^(?:key|token)$/i.test(written) ? KIND_BEFORE.exec(lineBefore(text, start, 12))?.[0] : "";
  return { name: (kind ?? "") + written.replace(/^-+(?:D(?=[a-z]))?/, ""), written, start };
}
