import { anyOf } from "./names";

/** One of these makes a run of words a sentence, or a name for a secret. */
const TELLTALE = anyOf(`
  the your our their its you are was were has have had must should can cannot will would does did for not non and but
  with without from into that this these than then too very when only all any out off per via use used please enter
  characters some least minimum maximum today text good bad
  pass passw\\w+ passphrase pwd secrets? tokens? keys? auth\\w* cred\\w+ hash\\w* login user\\w* invalid error`);
/** The stuff of identifiers and messages. A passphrase may have some. */
const WORKING = anyOf(`
  \\w{3,}(?:ed|ing|ions?|ment|[ai]ble|ity|[st]ive|ly) api app client service admin account access session config
  default local remote file name field form input value type data code text string test mock new old get set read write
  reset change update create delete check confirm verify send request response id url http header body page button
  label link policy rule length min max main prod dev cloud web site mail email system env store vault manage sign
  public private current empty valid match show hide list item meter widget strength modal view manager handler provider server worker controller helper node json cache base host port path group role`);
/** Where code starts a path to a value. */
const OBJECT = anyOf(
  "self opts options req ctx cfg conf args props params state settings vars? module secrets? form db",
);

/** Three or more unrelated words, as in "maple-otter-banjo". */
export function isPassphrase(value: string): boolean {
  const separator = /^[A-Za-z][a-z]{2,11}([-_. ]|(?=[A-Z]))(?:[A-Za-z][a-z]{2,11}\1){1,10}[A-Za-z][a-z]{2,11}$/.exec(
    value.slice(0, 160),
  )?.[1];
  if (separator === undefined || (separator === "" && /^[a-z]/.test(value))) return false;
  const words = value.split(separator || /(?=[A-Z])/).map((word) => word.toLowerCase());
  const working = words.filter((word) => WORKING.test(word));
  // Code joins its names with these, so they get no benefit of the doubt.
  if (/[._]/.test(separator) && (words.some((word) => OBJECT.test(word)) || working.length > words.length - 3))
    return false;
  return words.length >= 3 && !words.some((word) => TELLTALE.test(word)) && working.length * 2 < words.length;
}
