import type { Scrubbed } from "../scrub/scrubber";
import type { PreparedCycle } from "./prepare";

/** Text in one cycle that first appeared in an earlier one. */
export interface Repeat {
  /** The earlier cycle, counted from 1. */
  from: number;
  /** It is only in tool output, so it leaves only if that does. */
  outputOnly: boolean;
  passages: string[];
}

const RUN = 6;
const FEWEST_RARE = 3;
const MOST_PASSAGES = 20;
/** An agent's or a tool's phrase that turns up in this many cycles is a habit, and gives nothing away. */
const HABIT = 5;
const STOCK_RESULT = /^[^\n]{0,300}(?:successfully|has been updated|no output|doesn't want to proceed)[^\n]{0,300}$/i;
const COMMON_WORDS =
  "a an the and or but if then so to of in on at by for from with as is are was were be been it its this that these i you we me my your our " +
  "will would can could should do does did have has had not no yes now let ll s t m re ve first next all any some what how which when there " +
  "here up out into about please make sure check look read run see take use need file files code test tests change changes fix update add " +
  "done pass passed everything works anything else know want like help current start by understand again still npm git status diff commit " +
  "const function return import export true false null src home users 0 1 2";

const hashStep = (hash: number, code: number): number => Math.imul(hash ^ (code < 128 ? code | 32 : code), 0x01000193);
const IS_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/[A-Za-z0-9]/.test(String.fromCharCode(code))));
const COMMON = new Int32Array(1 << 14);
for (const word of COMMON_WORDS.split(" ")) {
  const hash = [...word].reduce((sum, letter) => hashStep(sum, letter.charCodeAt(0)), 1);
  COMMON[hash >>> 18] = hash;
}

type Origin = "prompt" | "agent" | "output";

function* textsOf({ prompt, steps }: PreparedCycle): Iterable<[Scrubbed, Origin]> {
  yield [prompt, "prompt"];
  for (const step of steps) {
    if (step.kind === "reply") yield [step.text, "agent"];
    if (step.kind !== "tool") continue;
    for (const { name, value } of step.input)
      if (!/path|^(?:cwd|workdir)$/i.test(String(name[0]))) yield [value, "agent"];
    if (
      step.output &&
      !STOCK_RESULT.test(
        step.output
          .filter((part) => typeof part === "string")
          .join("")
          .slice(0, 700),
      )
    )
      yield [step.output, "output"];
  }
}

/** By which of the last six words are rare. */
const ENOUGH_RARE = Uint8Array.from({ length: 64 }, (_, rare) =>
  Number(rare.toString(2).replaceAll("0", "").length >= FEWEST_RARE),
);
const hashes = new Int32Array(8);
const starts = new Int32Array(8);

/** Each run of six words that has some rare ones. Case, punctuation and line breaks make no difference. */
function eachRun(text: string, visit: (hash: number, start: number, end: number) => void): void {
  let words = 0;
  let rare = 0;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let hash = 1;
    for (
      let code = text.charCodeAt(at);
      code < 128 ? IS_WORD[code] : code >= 0xc0 && (code < 0x2000 || code > 0x303f);
      code = text.charCodeAt(at)
    ) {
      hash = hashStep(hash, code);
      // Chinese and Japanese have no spaces, so each character counts as a word.
      if (++at === text.length || code > 0x303f) break;
    }
    if (at === start) continue;
    hashes[words & 7] = hash;
    starts[words++ & 7] = start;
    rare = ((rare << 1) | Number(COMMON[hash >>> 18] !== hash)) & 63;
    if (words >= RUN && ENOUGH_RARE[rare]) {
      let run = 0;
      for (let word = words - RUN; word < words; word++)
        run = Math.imul(run ^ (run >>> 15) ^ (hashes[word & 7] as number), 0x9e3779b1);
      visit(run, starts[(words - RUN) & 7] as number, at);
    }
    at--;
  }
}

/** For each cycle, the earlier cycles whose distinctive text it repeats. It holds for any ticks, so a tick costs nothing. */
export function findRepeats(cycles: readonly PreparedCycle[]): Repeat[][] {
  const texts = cycles.map((cycle) =>
    [...textsOf(cycle)].flatMap(([parts, origin]) =>
      parts.filter((part) => typeof part === "string").map((text) => ({ text, origin })),
    ),
  );
  const letters = texts.flat().reduce((sum, { text, origin }) => sum + text.length / (origin === "output" ? 4 : 1), 0);
  const bits = Math.max(14, Math.ceil(Math.log2(letters / 2 + 1)));
  // Open addressing, two numbers a slot: the run's hash, and its first cycle << 5 | typed << 4 | how many cycles have it.
  const table = new Int32Array(2 << bits);
  // A bit for each unsampled run in the table. It fits the processor's cache, and spares most of the output a look-up.
  const unsampled = new Int32Array(1 << (bits - 5));
  const lastSeenIn = new Map<number, number>();
  let room = (1 << bits) * 0.9;
  const hits = texts.map((own, index) => {
    const found: { slot: number; text: string; start: number; end: number; origin: Origin }[] = [];
    for (const { text, origin } of own) {
      eachRun(text, (hash, start, end) => {
        const home = hash >>> (32 - bits);
        // Tool output is most of a session. One run in four of it is remembered, which finds any real quotation.
        const passing = origin === "output" && hash & 0x300;
        if (passing && !((unsampled[home >> 5] as number) & (1 << home))) return;
        let slot = home * 2;
        while (table[slot + 1] && table[slot] !== hash) slot = (slot + 2) & (table.length - 1);
        const entry = table[slot + 1] as number;
        if (!entry) {
          if (passing || room-- < 0) return;
          if (hash & 0x300) unsampled[home >> 5] = (unsampled[home >> 5] as number) | (1 << home);
          table[slot] = hash;
          table[slot + 1] = ((index + 1) << 5) | (origin === "prompt" ? 17 : 1);
        } else if (entry >> 5 !== index + 1 && (entry & 15) < HABIT) {
          // Quoting what the developer typed never becomes a habit, however often the agent does it.
          if (lastSeenIn.get(slot) !== index && (!(entry & 16) || origin === "prompt")) table[slot + 1] = entry + 1;
          lastSeenIn.set(slot, index);
          found.push({ slot, text, start, end, origin });
        }
      });
    }
    return found;
  });
  return hits.map((found) => {
    const repeats = new Map<number, Repeat>();
    let open: { from: number; text: string; start: number; end: number; origin: Origin } | undefined;
    const close = (): void => {
      if (!open) return;
      const { from, text, start, end, origin } = open;
      const passage = text.slice(start, end);
      // Two runs can share a hash by chance, so a lone one must really be in the earlier cycle.
      const words = passage.toLowerCase().split(/[^\p{L}\p{N}]+/u);
      if (
        words.length <= RUN &&
        !texts[from - 1]?.some((earlier) => words.every((word) => earlier.text.toLowerCase().includes(word)))
      )
        return;
      const repeat = repeats.get(from) ?? { from, outputOnly: true, passages: [] };
      repeat.outputOnly &&= origin === "output";
      if (repeat.passages.length < MOST_PASSAGES && !repeat.passages.includes(passage)) repeat.passages.push(passage);
      repeats.set(from, repeat);
    };
    for (const hit of found) {
      const entry = table[hit.slot + 1] as number;
      if ((entry & 15) >= HABIT) continue;
      if (open?.from === entry >> 5 && open.text === hit.text && hit.start >= open.start && hit.start <= open.end + 40)
        open.end = hit.end;
      else {
        close();
        open = { ...hit, from: entry >> 5 };
      }
    }
    close();
    return [...repeats.values()];
  });
}
