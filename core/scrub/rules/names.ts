/** How much a name says about its value. A `weak` name counts only when the value looks random. */
export type Strength = "password" | "secret" | "token" | "weak";

/** Matches a whole word against patterns that are separated by white space. */
const anyOf = (patterns: string): RegExp => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);

const PASSWORD =
  /(?:password|passwd|passphrase|passcode|passwort)s?$|^(?:ssh|db|store|key|require|smtp|user|admin|root|bind|mysql|pg|sql|ftp|mail|redis|proxy|wifi|auth|my|new|old)?(?:pass|pw)$|(?:pwd|pswd|passw)$|^(?:psk|pin)$/;
const SECRET =
  /secrets?$|(?:api|access|secret|private|auth|license|master)keys?$|^(?:credentials?|creds?|masterauth|pepper)$/;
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
  public pub publishable primary foreign cache sort partition row object s3 idempotency translation i18n hot host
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
  param scope scopes user username domain host port authentication encoder fingerprint changed description validator
  budget address`);

const strengths = new Map<string, Strength | undefined>();

function judge(name: string): Strength | undefined {
  if (/^vault_\w*secret_id$/i.test(name)) return "secret";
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
      if (PLAIN_TOKENS.test(before)) return undefined;
      strength = shouted || KEY_KINDS.test(before) ? "secret" : "token";
    } else if (word === "key" || word === "keys") {
      if (PLAIN_KEYS.test(before)) return undefined;
      strength = KEY_KINDS.test(before) ? "secret" : shouted || VAGUE_KINDS.test(before) ? "token" : "weak";
    } else if (word === "auth" || word === "bearer" || (word === "pat" && shouted)) strength = "token";
    else if (/^(?:sig|signature|salt|sid|[a-z]*sessionid|[a-z]*sessid|tokens|seed)$/.test(word)) strength = "weak";
    if (!strength) continue;
    if (/^(?:is|has|use|show|hide|no|require|requires|forgot|ask|allow)$/.test(before)) return undefined;
    const qualified = words
      .slice(at + 1)
      .every((rest) =>
        /^(?:prod|production|dev|staging|test|live|old|new|value|base|b|plain|raw|hex|data|confirm|confirmation|v)$/.test(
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
