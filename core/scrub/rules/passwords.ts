import { isPassphrase } from "./passphrases";
import { isCodeName, isPathOrUrl, isStandIn, looksLikePassword, looksRandom } from "./values";

const ENGLISH_ENDING =
  /(?:[^e]ed|ing|[ai]ble|[st]ive|[ea]n(?:t|ce|cy)|ous|ful|less|[cinrtum]al|ly|[oa]ry|[st]ion|ness|ity|ure|ism|[mrt]ic|ate|i[sz]e|ify|ward|where|self|[ait]tors?|[if]iers?|aint|oper|sher|back)s?$/;
const COMPOUND =
  /pass|secret|token|(?<!mon|don|tur|hoc)key|cred|auth|crypt|user|name|text|code|case|base|data|time|file|script|host|word|check|manager|param|config|admin|login|some|every|other|through|there|board|white|space|ware|work|point|port|stamp|soft|warden/;

/** Words run together, as in "mapleotter", which no sentence would have. */
export const isCoinage = (value: string): boolean =>
  /^[A-Za-z][a-z]{8,23}$/.test(value) && !ENGLISH_ENDING.test(value) && !COMPOUND.test(value.toLowerCase());

const PRODUCT =
  /^(?:Chrome|Firefox|Safari|Edge|Windows|Python|Ubuntu|Office|Microsoft|OAuth|X?ChaCha|Error|Issue|Ticket|Release|Build|Version|Sprint)\d/i;

/** For a place that often holds a password, and as often an ordinary word or a product's name. */
export const isLikelyPassword = (value: string): boolean =>
  (isPassphrase(value) && !isStandIn(value)) ||
  (looksLikePassword(value) &&
    !isCodeName(value) &&
    !PRODUCT.test(value) &&
    !/\s|^[A-Z][A-Z\d-]*$|^[A-Za-z][a-z]{0,4}\d$/.test(value));

/** For a place that is known to hold a password. */
export const mayBePassword = (value: string): boolean =>
  (looksLikePassword(value) && !isCodeName(value) && !/\s|^\/\W?[a-z/]+$/.test(value)) ||
  ((isPassphrase(value) || isCoinage(value)) && !isStandIn(value));

/** Made up by a machine, and long enough to be a key. */
export const looksLikeKey = (value: string): boolean =>
  value.length >= 16 &&
  /^[\w+/=.~%|:-]+$/.test(value) &&
  looksRandom(value) &&
  !isStandIn(value) &&
  !isPathOrUrl(value) &&
  !isCodeName(value) &&
  !/^sha\d+[-:]|^[\d:.TZ+-]+$/.test(value);

/** Shaped as people shape passwords, and as little else is: a word with a number and a capital or a sign, or in leetspeak. */
export const looksChosen = (value: string): boolean =>
  (/^[!@#]?(?:[A-Z][a-z]{2,12}){1,2}(?:[!@#$_]?\d{3,4}[!@#$?]{0,2}|[!@#$]\d{1,2}|\d{1,2}[!@#$]{1,2})$/.test(value) ||
    /^[A-Z][A-Za-z013457]{2,14}(?:[!@#$*(]|(?<=\d.*)_)(?:[A-Z][a-z]{2,12})?\d{2,4}[!@#$]?$/.test(value) ||
    /^[a-z]{4,12}\d{2,4}[!@#$]{1,2}$/.test(value) ||
    /^(?=.{8})(?=.*[g-z])(?=.*[A-Z!@#$])(?:[A-Za-z@$]{1,8}[013457]{1,2}){2,8}[A-Za-z]{0,8}\d{0,4}[!@#$?]?$/.test(
      value,
    )) &&
  looksLikePassword(value) &&
  !isCodeName(value) &&
  !PRODUCT.test(value);

/** So much like a password that it counts where a secret is only near. */
export const isSurelyPassword = (value: string): boolean =>
  looksChosen(value) ||
  (looksLikePassword(value) &&
    !isCodeName(value) &&
    !/\s|@[\w-]+\.[a-z]|@\d+\.\d|^[A-Za-z_-]+=\w*$|^[\w-]+(?:[./:][\w-]+)+$/.test(value) &&
    (looksRandom(value) ||
      /^(?:[A-Z][a-z]{3,12}){1,2}\d\d$/.test(value) ||
      (value.length >= 8 && [/[a-z]/, /[A-Z]/, /\d/, /[!@#$%^&*+~?=]/].every((kind) => kind.test(value)))));
