/** For each letter, those that commonly follow it in words and identifiers. Most random pairs are not among them. */
const FOLLOWERS = (
  "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstuy abdeilorsuy abcdefgiklmnopqrstvwxy aefilortuy aeghilnorsu aeimortu " +
  "abcdefglmnoprstvxz aeosu aeins adefilostuy abdeilmopsu acdefgiklnostuvy abcdfgiklmnoprstuvwx adehiloprstuy lu " +
  "acdefgiklmnorstuvy acehiklopqstuwy acehilmoprstuy abcdefgilmnprst aeio adehinors aceipt elmnpst aeio"
)
  .split(" ")
  .map((letters) => [...letters].reduce((bits, letter) => bits | (1 << (letter.charCodeAt(0) - 97)), 0));

const [LOWER, UPPER, DIGIT, OTHER] = [0, 1, 2, 3];
const SAMPLE = 160;

const kindOf = (code: number): number =>
  code >= 97 && code <= 122 ? LOWER : code >= 65 && code <= 90 ? UPPER : code >= 48 && code <= 57 ? DIGIT : OTHER;

/** Whether a machine made this up: it changes case, or pairs its letters, as names and words do not. */
export function looksRandom(whole: string): boolean {
  if (whole.length < 12 || /\s/.test(whole)) return false;
  const value = whole.slice(0, SAMPLE);
  if (/^[0-9a-f-]+$/i.test(value)) return /\d/.test(value) && /[a-f]/i.test(value);
  if (/^[A-Za-z][a-z]{2,}(?:[A-Z][a-z]{3,}){2,}$/.test(value)) return false;
  let [counted, changes, pairs, odd] = [0, 0, 0, 0];
  for (let at = 1; at < value.length; at++) {
    const first = value.charCodeAt(at - 1);
    const second = value.charCodeAt(at);
    const before = kindOf(first);
    const now = kindOf(second);
    if (before === OTHER || now === OTHER) continue;
    counted++;
    if (before !== now && !(before === UPPER && now === LOWER)) changes++;
    if (before === DIGIT || now === DIGIT || (before === LOWER && now === UPPER)) continue;
    pairs++;
    if (!((FOLLOWERS[(first | 32) - 97] as number) & (1 << ((second | 32) - 97)))) odd++;
  }
  if (counted < 8) return false;
  const oddness = odd / Math.max(pairs, 1);
  const churn = changes / counted;
  return churn >= 0.38 || (odd >= 2 && oddness + churn >= 0.45 && (changes > 0 || odd >= 6));
}
