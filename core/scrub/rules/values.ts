import { lineBefore } from "../rule";
import { isPassphrase } from "./passphrases";
import { looksRandom } from "./randomness";

export { looksRandom };

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const NOT_VALUES = words(
  "null nil none undefined true false yes no on off empty unset required optional string str number int integer bool " +
    "boolean bytes any unknown never object void char text varchar buffer this self new await async function typeof " +
    "return if not and or the a an is in of to for from with required hidden masked redacted removed omitted include " +
    "omit same-origin same basic bearer digest auto default enabled disabled missing invalid incorrect expired todo tbd " +
    "fixme changeme change_me change-me changeit replaceme placeholder example dummy password passwd pass pwd secret token " +
    "enable disable inherit credential credentials passphrase username key apikey value n/a na set read write " +
    "always only error ok failed filtered sensitive encrypted hashed plain let var const " +
    "passwort kennwort contraseña senha wachtwoord lösenord",
);
const COMMON = words(
  "admin root user test guest postgres mysql redis mongo oracle rabbitmq minio elastic docker local demo master " +
    "develop development production staging build data work code home main node app web api git dev 1234 12345 0000",
);
const either = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);
const startsWithAny = (...patterns: RegExp[]): RegExp => new RegExp(`^(?:${either("", ...patterns).source})`);

const REFERENCE = startsWithAny(
  // Shells and PHP
  /\$[{(]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_][A-Za-z_]*\d?(?:$|->|[.[:])|\$\d$|%\w+%$|\?[A-Za-z]+$/,
  // Templates and format strings
  /\{\{|\{[\w.:[\]'"() -]*\}$|[#@%]\{|%[sdvq]$|%(?:env)?\(|<%|@[a-zA-Z_.]+@?$|:[a-zA-Z_]+$|__\w+__$/,
  // Words in brackets
  /<[^>]*>>?$|<[A-Za-z_ -]+$|\[[A-Za-z_ :-]*\]$|\([A-Za-z ]+\)$/,
  // Secret stores, and the functions that read them
  /!(?:Ref|Sub|GetAtt|vault|secret|env|![a-z]+)\b|ENC\[|(?:env|vault|op|ssm|secretref|file|arn):/,
  /(?:env|var|secret|ref|file)\(\w+\)$|@\w+(?:\.\w+)+\(|\[[a-z]\w*\(|[a-z_]+\(\$\d$/,
  /(?:process|import\.meta)\.env|os\.(?:environ|getenv)|(?:form|this|props|state|model|user|data)\.[\w.]*[pP]assword$/,
  // A Go type, and the end of a Markdown link
  /(?:\*|\[\d*\])(?:u?int\d*|byte|string)$|[A-Za-z][a-z-]*\]\(https?:/,
  // A package's source, a form's rules, and a GraphQL type
  /(?:String|ID|Int|Boolean)![,)]?$|npm:[@a-z][\w./-]*@|workspace:[*^~\d]|(?:required|nullable|sometimes)\|/,
);
const PLACEHOLDER_WORDS = either(
  "i",
  // "your-api-key" and "change-me"
  /(?:^|[^a-z])(?:your|insert|enter|paste|replace|change)[-_ ]?(?:me(?![\d!])|this|with|own|api|secret|pass|token|key|access|[a-z_-]*(?:key|token|secret|password)\b)/,
  /[-_ ](?:goes[-_ ])?here$|placeholder|^DATA\+OMITTED$/,
  // "generate-a-random-key"
  /^(?:generate|put|fill|add|set|use|choose|pick)[-_ ](?:an?|with|in|me|this|via|using|one|it)[-_ ][a-z_ -]*(?:secret|key|rand|token|pass|value|string)/,
  // Masks
  /^\D*redacted|x{5,}|\*{3,}|\.{3}|\x85/,
  // "example-token"
  /^(?:example|sample|dummy|fake|mock|my|some|test)[-_ ]?(?:[a-z]+[-_ ])?(?:api[-_]?key|key|token|secret|password)$/,
);
/** Terms that have digits in them and are nobody's password. */
const TECHNICAL = either(
  "i",
  /base-?(?:32|58|64)|sha-?(?:1|224|256|384|512)|md5|utf-?(?:8|16)|aes-?(?:128|256)|argon2|pbkdf2|chacha20|poly1305/,
  /varchar\d+|oauth2|x509|ed25519|pkcs-?\d\d?|i18n|u?int(?:8|16|32|64)|[-_]v\d$/,
);
const PATH_OR_URL = either(
  "",
  /^(?:(?:~|\.{1,2})?\/(?:[\w.@-]+\/)*[a-z0-9_.-]*$|[A-Za-z]:\\|[a-z][a-z0-9+]*:\/\/)/,
  /^[\w./-]+\.(?:pem|key|crt|json|ya?ml|txt|env|p12|jks|[jt]sx?|py|go|rs|html|md)$/,
);
const CODE = either(
  "",
  // A call, an index or a keyword argument
  /^[A-Za-z_$][\w.]*[([].*[)\]]$|^[A-Za-z_.]+[([][A-Za-z_.]*$|^[a-z_]+=(?:[A-Za-z_.]*|\d{1,5})$/,
  // A chain of members, or a file and its line
  /^[a-z_]+\d?(?:\.(?![A-Za-z\d]{24})[a-z_]\w*)+$|^[\w./-]+\.[a-z]{1,4}:\d/,
);
const CALL_OR_NOTATION = either(
  "",
  // Calls
  /^[\w.]+\((?:.*\)|[a-z_.]*|\d\d?|(?<![a-z]\d\w*\()\d+)$|\(\)|^\w+\.[\w.]+\(/,
  // A flag, a version, big-O notation, or a name before its value
  /^-|^v?\d+(?:\.\d+)+$|^\d:\d+\.\d|^O\(|^(?:[A-Z][a-z]+)+=$/,
);
const STANDARD_OR_AMOUNT = either(
  "i",
  /^(?:sha|md|aes|utf|base|argon|pbkdf|rsa|ed|hs|rs|oauth|x|pkcs|iso|rfc)-?#?\d+\w{0,3}$/,
  // An amount with its unit, a date or a range
  /^\d+(?:-[a-z]+|[a-z]{1,2}|chars?|bits?|bytes?|days?|min|password)$|^\d{4}-\d\d-\d\d|^\d+[-:]\d+$/,
);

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
    !/[A-Za-z0-9\xc0-\xff]/.test(value.replace(/%[sdvrq]|\{\w{0,24}\}/g, "")) ||
    /^(.)\1*$/.test(value)
  );
}

export function isPathOrUrl(value: string): boolean {
  return PATH_OR_URL.test(value);
}

/** Whether a place is inside the name of an AWS resource, whose colons join no name to a value. */
export const inArn = (text: string, at: number): boolean => /\barn(?::[\w*-]*){0,5}$/.test(lineBefore(text, at, 100));

/** A CSS selector or a path into an object. */
export function isSelector(value: string): boolean {
  return /^\[\w+=\w+\]$|^\w+\[[\d*]+\]\.\w+$/.test(value);
}

/** A name, member or call, as code writes them. */
export function isCodeName(value: string): boolean {
  if (/[._]/.test(value) && isPassphrase(value)) return false;
  return (
    isSelector(value) ||
    /^[A-Za-z][a-z]+(?:[A-Z][a-z]+)*(?<=[a-z]{3})V\d$/.test(value) ||
    CODE.test(value) ||
    (/^[A-Za-z]+(?:[._][A-Za-z]+)+$|^[a-z]+(?:[A-Z][a-z]+)+$|^[A-Z]+(?:_[A-Z]+\d{0,3})+$/.test(value) &&
      !looksRandom(value)) ||
    (TECHNICAL.test(value) &&
      /^[A-Za-z][\w-]*$/.test(value) &&
      !/\d/.test(value.split(TECHNICAL).join("")) &&
      !looksRandom(value))
  );
}

/** The shape of a commit, a digest or a UUID, which takes more than a vague name to be a secret. */
export function isHashOrId(value: string): boolean {
  return /^(?:[\w.-]*[-_:])?(?:[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})$|^[0-9a-f]{7,12}$|^sha\d+[-:]/i.test(
    value,
  );
}

/** Letters whose case changes where no word starts. Too few of them for `looksRandom` to tell. */
const isJumbled = (value: string): boolean =>
  /^(?=[A-Za-z]{8,}$)(?:.*?[a-z][A-Z]){2}/.test(value) &&
  /[A-Z][a-z][A-Z]/.test(value.replace(/Id|To|By|Of|In|On|Is|At|Or|As|Up|Db|Ms|My|No|Ok|If|Ip|Io|Go|Js|Ts|Py/g, "_"));

/** Has what people add to a word to make a password of it, and so is unlikely to be the sentence's next word. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 5 || isStandIn(value) || isPathOrUrl(value) || CALL_OR_NOTATION.test(value)) return false;
  if (STANDARD_OR_AMOUNT.test(value) || /^[A-Za-z][a-z]{0,4}\d$|^[A-Z]{1,5}\d$/.test(value)) return false;
  return (
    (/\d/.test(value) && (/[A-Za-z]/.test(value) || value.length >= 6)) ||
    /[A-Za-z][!@#$%^&*+=~]|[!@#%^&+~][A-Za-z]/.test(value) ||
    looksRandom(value) ||
    isJumbled(value)
  );
}
