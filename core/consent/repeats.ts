import type { Scrubbed } from "../scrub/scrubber";
import type { PreparedCycle } from "./prepare";
import { RunTable } from "./run-table";
import { isFiller, RUN, Runs } from "./runs";

/** Text in one cycle that first appeared in an earlier one. */
export interface Repeat {
  /** The earlier cycle, counted from 1. */
  from: number;
  /** It is only in tool output, so it leaves only if that does. */
  outputOnly: boolean;
  passages: string[];
}

const MOST_PASSAGES = 20;
/** An agent's or a tool's phrase that turns up in this many cycles is a habit, and gives nothing away. */
const HABIT = 5;
const STOCK_RESULT = /^[^\n]{0,300}(?:successfully|has been updated|no output|doesn't want to proceed)[^\n]{0,300}$/i;

/** Stands for a redaction. It is no word, so a run goes on across it, and redacting one word hides no repeat. */
const REMOVED = "…";

/** What to mark so that a repeat goes. Marking a stretch such as "in the" would remove it everywhere. */
export const passagesToMark = ({ passages }: Repeat): string[] =>
  passages
    .flatMap((passage) => passage.split(REMOVED))
    .map((piece) => piece.replace(/\s+/g, " ").trim())
    .filter((piece) => !isFiller(piece));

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

/** For each cycle, the earlier cycles whose distinctive text it repeats. It holds for any ticks, so a tick costs nothing. */
export function findRepeats(cycles: readonly PreparedCycle[]): Repeat[][] {
  const texts = cycles.map((cycle) =>
    [...textsOf(cycle)].map(([parts, origin]) => ({
      text: parts.map((part) => (typeof part === "string" ? part : REMOVED)).join(""),
      origin,
    })),
  );
  const letters = texts.flat().reduce((sum, { text, origin }) => sum + text.length / (origin === "output" ? 4 : 1), 0);
  const bits = Math.max(14, Math.ceil(Math.log2(letters / 2 + 1)));
  // For each run, its first cycle << 5 | typed << 4 | how many cycles have it.
  const table = new RunTable();
  // A bit for each unsampled run in the table. It fits the processor's cache, and spares most of the output a look-up.
  const unsampled = new Int32Array(1 << (bits - 5));
  const lastSeenIn = new RunTable();
  const runs = new Runs();
  const hits = texts.map((own, index) => {
    const found: { hash: number; text: string; start: number; end: number; origin: Origin }[] = [];
    const number = index + 1;
    for (const { text, origin } of own) {
      const count = runs.read(text);
      const { list } = runs;
      for (let at = 0; at < count * 3; at += 3) {
        const hash = list[at] as number;
        const bit = hash >>> (32 - bits);
        // Tool output is most of a session. One run in four of it is remembered, which finds any real quotation.
        const passing = origin === "output" && hash & 0x300;
        if (passing && !((unsampled[bit >> 5] as number) & (1 << bit))) continue;
        const entry = table.get(hash);
        if (!entry) {
          if (passing) continue;
          if (hash & 0x300) unsampled[bit >> 5] = (unsampled[bit >> 5] as number) | (1 << bit);
          table.set(hash, (number << 5) | (origin === "prompt" ? 17 : 1));
        } else if (entry >> 5 !== number && (entry & 15) < HABIT) {
          // Quoting what the developer typed never becomes a habit, however often the agent does it.
          if (lastSeenIn.get(hash) !== number && (!(entry & 16) || origin === "prompt")) table.set(hash, entry + 1);
          lastSeenIn.set(hash, number);
          found.push({ hash, text, start: list[at + 1] as number, end: list[at + 2] as number, origin });
        }
      }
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
      const entry = table.get(hit.hash);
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
