import type { Strength } from "./names";
import { isPassphrase } from "./passphrases";
import { isCoinage, mayBePassword } from "./passwords";
import { isCodeName, isHashOrId, isPathOrUrl, isSelector, isStandIn, looksLikePassword, looksRandom } from "./values";

/** The way from a name to its value. */
export type Join = "pair" | "element" | "block" | "assignment" | "literal" | "space";

const IDENTIFIER = /^[&*!]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$#][\w$]*)*[!?]?$/;
const MENTIONS_SECRET = /pass|pwd|secret|token|key|auth|cred|hash/i;
const SENTENCE =
  /\b(?:the|your|is|are|must|be|to|of|for|not|a|an|or|and|in|with|please|enter|invalid|de|le|la)\b|[.:?]$/i;

interface Candidate {
  value: string;
  name: string;
  strength: Strength;
  join: Join;
  quoted: boolean;
  /** Written as configuration writes it, and as code seldom does: NAME=value, --name value, or a query string. */
  tight: boolean;
  colon: boolean;
  /** What follows the value. */
  rest: string;
}

/** Tells an unquoted value from the code or sentence that may stand in the same place. */
function isCodeOrProse({ value, name, join, tight, colon, rest }: Candidate): boolean {
  if (tight && !/[a-z]/.test(name) && /^[A-Za-z]+[([]\d{2,}/.test(value)) return false;
  if (tight && rest.startsWith(";") && /^\{.*\d.*\}$/.test(value)) return false;
  if (!colon && /[a-z]/.test(name) && name.endsWith(value)) return true;
  if (colon && /^[A-Za-z]+\.[A-Za-z]+(?:\d{4}|123)$/.test(value)) return false;
  if (tight && /^[A-Za-z]{4,}\d{3,}/.test(value)) return false;
  if (/^ ?[,)}]/.test(rest) && /^[a-z_]*(?:pass|password|passwd|pwd?|secret|token|key)\d$/i.test(value)) return true;
  if (/^(?:null|true|false|None|undefined|![01])\W|^\w+(?:&&|\|\|)[(!]|^[\w$.]+\([\w$.,]*\)[,;.)]/.test(value))
    return true;
  if (!tight && !colon && !/[a-z]/.test(name) && /^0x[\dA-Fa-f]{1,8}$/.test(value)) return true;
  if (/^\d+$/.test(value) && !tight && rest.startsWith(";")) return true;
  if (!tight && /^[\w.]+$/.test(value) && /\d/.test(value) && isCodeName(value)) return true;
  if (/^[&*!]?[A-Za-z_$][\w$.:?>-]*[([<{]/.test(value))
    return (
      /[)\]>}([{<]$|\(\)|^[A-Za-z_.]+[(<[][A-Za-z_.$]*[,.]?$/.test(value) ||
      !(tight || looksLikePassword(value.replace(/[([<{]/g, "")))
    );
  if (/^(?:[[{(]|\/[\^[(\\]|\+\+|--)/.test(value))
    return !looksRandom(value) && !(tight && /\d/.test(value) && value.length >= 8);
  if (looksRandom(value) || join === "element" || join === "block") return false;
  const endsLine = /^[ \t]*(?:$|[\r\n#"\x01\x02]|\/\/|(?<= );)/.test(rest);
  if (!IDENTIFIER.test(value)) return !tight && !endsLine && !looksLikePassword(value);
  if (/\d/.test(value))
    return (
      !tight &&
      /\.|^(?:[uif]|u?int|Uint|float)\d+|^[a-z]+\d$/.test(value) &&
      (!endsLine || value.includes(".") || value.length < 7)
    );
  if (value.toLowerCase() === name.toLowerCase() || /^[A-Z]+(?:_[A-Z]+)+$/.test(value)) return true;
  // A shouted name with a colon and no comma after its value is YAML, where nothing is a variable.
  if (colon && endsLine && !/[a-z]/.test(name)) return /[.$&*]|(?:Str|String|Type)$/.test(value) || value.length < 4;
  if (tight)
    return (
      (/^[,)]/.test(rest) && !(/^,\w+=/.test(rest) && isCoinage(value))) ||
      (/[a-z]/.test(name) && (/^\w+\.\w/.test(value) || (/[_A-Z]/.test(value) && MENTIONS_SECRET.test(value))))
    );
  return (
    !endsLine ||
    /[.$&*]/.test(value) ||
    (value.includes("_") && (!colon || MENTIONS_SECRET.test(value))) ||
    /^[a-z]+[A-Z]/.test(value) ||
    (/[A-Z]/.test(value) && MENTIONS_SECRET.test(value)) ||
    value.length < 5
  );
}

/** Any printable characters at random, spaces too, as WordPress makes its keys. */
const isSalt = (value: string): boolean =>
  value.length >= 48 &&
  /^(?:\S+ ){0,3}\S*$/.test(value) &&
  (new Set(value.match(/[^\w ]/g)).size >= 8 || (value.includes(" ") && looksRandom(value.replaceAll(" ", "")))) &&
  new Set(value).size >= 32 &&
  !/[a-z]{6}/.test(value);

/** Whether what a secret-sounding name is given is the secret itself. */
export function isSecret(candidate: Candidate): boolean {
  const { value, name, strength, join, quoted, tight, rest } = candidate;
  if (quoted && isSalt(value)) return true;
  if (
    value.length < 3 ||
    isStandIn(value) ||
    (isPathOrUrl(value) && !(looksRandom(value) && /^\/[^.]+$/.test(value) && value.length > 24))
  )
    return false;
  if (value.includes(name) && /^[\w/:.[\] -]+$/.test(value) && /^[A-Z]+_[A-Z_]+$/.test(name)) return false;
  // The next member's name, a package's coordinates, or a shell's command
  if ((join === "literal" && rest.startsWith(":")) || /^[a-z][\w.-]*:\d+\.\d+[\w.-]*$/.test(value)) return false;
  if (tight && /^(?:cat|pass|op|vault|aws|gcloud|az|openssl|kubectl|security) \S/.test(value)) return false;
  // Both halves of a word diff
  if (/^\[-.+-\]\{\+/.test(value)) return strength !== "weak";
  const worded = strength !== "weak" && (strength !== "token" || /^pass$/i.test(name)) && isPassphrase(value);
  if (/^[\w.@-]+:/.test(value) && (tight || quoted) && strength !== "weak" && isPassphrase(value.replace(/.*:/, "")))
    return true;
  if (worded && (quoted || /[-._ ]/.test(value))) return true;
  if (!quoted && isCodeOrProse(candidate)) return false;
  // A model signs its reasoning with a long blob, which opens nothing.
  if (name === "signature" && quoted && value.length > 100) return false;
  if (strength === "weak")
    return (
      value.length >= 16 &&
      looksRandom(value) &&
      /^[\w+/=.%~-]+$/.test(value) &&
      !(/session$/i.test(name) && (!tight || /[\da-f]{4}-[\da-f]{2,4}-/.test(value))) &&
      !((/^primary/i.test(name) || (/^keys?$/i.test(name) && (quoted || !tight))) && isHashOrId(value))
    );
  if (
    /\s/.test(value) &&
    (strength === "token" ||
      SENTENCE.test(value) ||
      (/\b(?:pass|pwd|secret|token|key|auth|cred|hash)/i.test(value) && !/\d/.test(value)) ||
      /^\s|\s$/.test(value))
  )
    return false;
  if (join === "literal" && !tight) return looksRandom(value) || (strength !== "token" && mayBePassword(value));
  if (/^[\^~<>=]*\d+\.\d+(?:\.[\dx]+)?(?:-[a-z.\d]+)?$|^\d+(?:\.\d+){3,}$/.test(value)) return false;
  // A Debian or RPM version
  if (/^(?=\d:|.*(?:dfsg|ubuntu|deb|\.el|\.fc)\d)(?:\d:)?\d+\.\d[a-z\d.+~-]*$/.test(value)) return false;
  if (/^\d+$/.test(value)) return value.length >= (strength === "password" || /pin$/i.test(name) ? 4 : 8);
  const plain = /^[A-Za-z_.:/ -]+$/.test(value) && !looksRandom(value);
  if (plain && value.replace(/[^a-z]/gi, "").toLowerCase() === name.replace(/[^a-z]/gi, "").toLowerCase()) return false;
  if (plain && /^[A-Z]+(?:_[A-Z]+)+$|^(?:current|new)-password$|^[xX]-[\w-]+$/.test(value)) return false;
  if (isSelector(value) || (name === "PASS" && /^Test/.test(value))) return false;
  if (strength === "password") return value.length >= 4;
  if (strength === "secret") return value.length >= 6 && (!plain || tight || !/^[a-z]+(?:[A-Z._][a-z]+)+$/.test(value));
  return (
    looksRandom(value) ||
    (!plain &&
      value.length >= (/^p(?:ass|wd)$|auth$/i.test(name) ? 6 : 8) &&
      looksLikePassword(value) &&
      !isCodeName(value)) ||
    (name === "pass" && quoted && isCoinage(value)) ||
    (name === "PWD" && value.length >= 6)
  );
}
