const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const NOT_VALUES = words(
  "null nil none undefined true false yes no on off empty unset required optional string str number int integer bool " +
    "boolean bytes any unknown never object void char text varchar buffer this self new await async function typeof " +
    "return if not and or the a an is in of to for from with required hidden masked redacted removed omitted include " +
    "omit same-origin same basic bearer digest auto default enabled disabled missing invalid incorrect expired todo tbd " +
    "fixme changeme change_me change-me changeit replaceme placeholder example dummy password passwd pass pwd secret token " +
    "key apikey value n/a na set read write always only error ok failed filtered sensitive encrypted hashed plain let var const",
);
const COMMON = words(
  "admin root user test guest postgres mysql redis mongo oracle rabbitmq minio elastic docker local demo master " +
    "develop development production staging build data work code home main node app web api git dev 1234 12345 0000",
);
const REFERENCE =
  /^(?:\$\{|\$\(|\$[A-Z_][A-Z0-9_]*$|\$[a-z_][A-Za-z_]*\d?(?:$|->|[.[:])|\$\d$|\{\{|\{[\w.:[\]'"() -]*\}$|#\{|%\w+%$|%[sdvq]$|%\(|%\{|<[^>]*>$|<%|<[A-Za-z_ -]+$|\[[A-Za-z_ :-]*\]$|\([A-Za-z ]+\)$|@\{|@[a-zA-Z_.]+@?$|:[a-zA-Z_]+$|__\w+__$|!(?:Ref|Sub|GetAtt|vault|secret|env)\b|ENC\[|(?:env|vault|op|ssm|secretref|file|arn):|(?:process|import\.meta)\.env|os\.(?:environ|getenv))/;
const PLACEHOLDER_WORDS =
  /(?:^|[^a-z])(?:your|insert|enter|paste|replace|change)[-_ ]?(?:me|this|with|own|api|secret|pass|token|key|access|[a-z_-]*(?:key|token|secret|password)\b)|[-_ ](?:goes[-_ ])?here$|placeholder|redacted|x{5,}|\*{3,}|\.{3}|\x85|^(?:example|sample|dummy|fake|mock|my|some|test)[-_ ]?(?:[a-z]+[-_ ])?(?:api[-_]?key|key|token|secret|password)$/i;
const PATH_OR_URL =
  /^(?:(?:~|\.{1,2})?\/(?:[\w.@-]+\/)*[a-z0-9_.-]*$|[A-Za-z]:\\|[a-z][a-z0-9+]*:\/\/)|^[\w./-]+\.(?:pem|key|crt|json|ya?ml|txt|env|p12|jks|[jt]sx?|py|go|rs|html|md)$/;

/** A value that is too ordinary to chase through the rest of a session. */
export function isCommonWord(value: string): boolean {
  const lower = value.toLowerCase();
  return COMMON.has(lower) || NOT_VALUES.has(lower);
}

/** Stands where a secret would, and is not one: a reference, a placeholder, a mask or a keyword. */
export function isStandIn(value: string): boolean {
  if (value.includes("\x03") && !/[A-Za-z0-9]{6}/.test(value.slice(value.indexOf("\x03")))) return true;
  return (
    NOT_VALUES.has(value.toLowerCase()) ||
    REFERENCE.test(value) ||
    /\$\{[\w.:-]+\}|\{\{.{1,80}\}\}/.test(value) ||
    PLACEHOLDER_WORDS.test(value) ||
    !/[A-Za-z0-9\xc0-\xff]/.test(value) ||
    /^(.)\1*$/.test(value)
  );
}

export function isPathOrUrl(value: string): boolean {
  return PATH_OR_URL.test(value);
}

const kindOf = (code: number): number =>
  code >= 97 && code <= 122 ? 0 : code >= 65 && code <= 90 ? 1 : code >= 48 && code <= 57 ? 2 : 3;

/** Whether a machine made this up: it changes between cases and digits far more often than names and words do. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /\s/.test(value)) return false;
  if (/^[0-9a-f-]+$/i.test(value)) return /\d/.test(value) && /[a-f]/i.test(value);
  let changes = 0;
  let counted = 0;
  for (let at = 1; at < value.length; at++) {
    const before = kindOf(value.charCodeAt(at - 1));
    const now = kindOf(value.charCodeAt(at));
    if (before === 3 || now === 3) continue;
    counted++;
    if (before !== now && !(before === 1 && now === 0)) changes++;
  }
  const inWords = (value.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}/g) ?? []).filter(
    (word) => /[aeiouy]/i.test(word) && !/[^aeiouy]{4}/i.test(word),
  );
  const wordShare = inWords.join("").length / value.length;
  return (
    (changes >= counted * 0.22 && wordShare < 0.7) ||
    (wordShare < 0.35 && counted >= 14 && /[A-Za-z]{2}/.test(value) && changes > 1) ||
    (/^[a-z]{20,}$|^[A-Z]{20,}$/.test(value) && wordShare === 0)
  );
}

/** Has what people add to a word to make a password of it, and so is unlikely to be the sentence's next word. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 5 || isStandIn(value) || isPathOrUrl(value) || /^[\w.]+\(|^-|^v?\d+(?:\.\d+)+$/.test(value))
    return false;
  if (
    /^(?:sha|md|aes|utf|base|argon|pbkdf|rsa|ed|hs|rs|oauth|x|pkcs|iso|rfc)-?#?\d+\w{0,3}$|^\d+-?[a-z]+$/i.test(value)
  )
    return false;
  return (
    (/\d/.test(value) && (/[A-Za-z]/.test(value) || value.length >= 6)) ||
    /[A-Za-z][!@#$%^&*+=~]|[!@#%^&+~][A-Za-z]/.test(value) ||
    looksRandom(value)
  );
}
