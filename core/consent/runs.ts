export const RUN = 6;
const FEWEST_RARE = 3;
const COMMON_WORDS =
  "a an the and or but if then so to of in on at by for from with as is are was were be been it its this that these i you we me my your our " +
  "will would can could should do does did have has had not no yes now let ll s t m re ve first next all any some what how which when there " +
  "here up out into about please make sure check look read run see take use need file files code test tests change changes fix update add " +
  "done pass passed everything works anything else know want like help current start by understand again still npm git status diff commit " +
  "const function return import export true false null src home users 0 1 2";

const COMMON_SET = new Set(COMMON_WORDS.split(" "));

/** Whether a text has only common words. */
export const isFiller = (text: string): boolean =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => COMMON_SET.has(word));

const hashStep = (hash: number, code: number): number => Math.imul(hash ^ (code | 32), 0x01000193);
/** A run's hash rolls: each new word multiplies it by this, and the word that leaves is taken out again. */
const STEP = 0x9e3779b1 | 0;
const WHOLE_RUN = Number(BigInt.asIntN(32, BigInt(STEP) ** BigInt(RUN)));
const UNSPACED = 0x3040;
const IS_WORD = new Uint8Array(1 << 16).fill(1, 0xc0, 0x2000).fill(1, UNSPACED);
for (let code = 0; code < 128; code++) IS_WORD[code] = Number(/[A-Za-z0-9]/.test(String.fromCharCode(code)));
const COMMON = new Int32Array(1 << 14);
for (const word of COMMON_SET) {
  const hash = [...word].reduce((sum, letter) => hashStep(sum, letter.charCodeAt(0)), 1);
  COMMON[hash >>> 18] = hash;
}

/** By which of the last six words are rare. */
const ENOUGH_RARE = Uint8Array.from({ length: 64 }, (_, rare) =>
  Number(rare.toString(2).replaceAll("0", "").length >= FEWEST_RARE),
);

/** Finds each run of six words that has some rare ones. Case, punctuation and line breaks make no difference. */
export class Runs {
  /** The hash, start and end of each run of the text that was last read. */
  list: Int32Array = new Int32Array(0);
  private codes = new Uint16Array(0);
  private readonly hashes = new Int32Array(8);
  private readonly starts = new Int32Array(8);

  /** Gives the number of runs. */
  read(text: string): number {
    if (text.length >= this.codes.length) {
      this.codes = new Uint16Array(text.length * 2 + 1);
      this.list = new Int32Array(this.codes.length * 3);
    }
    Buffer.from(this.codes.buffer).write(text, "utf16le");
    this.codes[text.length] = 0;
    return this.split(text.length);
  }

  private split(length: number): number {
    const { codes, list, hashes, starts } = this;
    const [isWord, common, enoughRare] = [IS_WORD, COMMON, ENOUGH_RARE];
    let [words, rare, size, run] = [0, 0, 0, 0];
    hashes.fill(0);
    for (let at = 0; at < length; ) {
      let code = codes[at] as number;
      if (isWord[code] === 0) {
        at++;
        continue;
      }
      const start = at;
      let hash = hashStep(1, code);
      at++;
      // Chinese and Japanese have no spaces, so each character counts as a word.
      for (; code < UNSPACED && isWord[codes[at] as number] !== 0; at++) {
        code = codes[at] as number;
        hash = hashStep(hash, code);
      }
      run = (Math.imul(run, STEP) + hash - Math.imul(hashes[(words - RUN) & 7] as number, WHOLE_RUN)) | 0;
      hashes[words & 7] = hash;
      starts[words++ & 7] = start;
      rare = ((rare << 1) | Number(common[hash >>> 18] !== hash)) & 63;
      if (words < RUN || enoughRare[rare] === 0) continue;
      list[size++] = Math.imul(run ^ (run >>> 15), STEP);
      list[size++] = starts[(words - RUN) & 7] as number;
      list[size++] = at;
    }
    return size / 3;
  }
}
