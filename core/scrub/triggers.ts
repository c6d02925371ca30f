import type { Rule, Span } from "./rule";

interface Hit {
  rule: Rule;
  /** The rule's place in the list. */
  index: number;
  length: number;
}

const WIDTH = 80;

/** A rule is tried again only this near the end of what it last read, or a long run of triggers would cost its square. */
const REREAD = 160;

/** Tries a rule at one position, and returns how far it read. */
export function applyRule(rule: Rule, text: string, at: number, found: Span[]): number {
  rule.pattern.lastIndex = at;
  const match = rule.pattern.exec(text);
  if (!match) return at;
  const before = found.length;
  rule.read(match, text, found);
  // A single span has no gaps in which a skipped trigger could have found more.
  const span = found.length === before + 1 ? found[before] : undefined;
  return Math.max(at + match[0].length, span && span.start - at < REREAD ? span.end : at);
}

/** Finds the triggers of every rule in one pass (an Aho-Corasick automaton), and tries each rule only there. */
export class TriggerScan {
  private readonly columns = new Uint8Array(256);
  private readonly moves: Int32Array;
  private readonly hits: Hit[][] = [[]];
  private readonly resume: Int32Array;
  private row = 0;

  constructor(rules: readonly Rule[]) {
    this.resume = new Int32Array(rules.length);
    const letters = rules.reduce((sum, rule) => sum + rule.triggers.join("").length, 1);
    const moves = new Int32Array(letters * WIDTH);
    let used = 0;
    for (const [index, rule] of rules.entries()) {
      for (const trigger of rule.triggers) {
        let state = 0;
        for (const letter of trigger.replace(/[A-Z]/g, (capital) => capital.toLowerCase())) {
          if (!this.columns[letter.charCodeAt(0)]) {
            used++;
            if (used === WIDTH) throw new Error("The triggers use too many distinct characters.");
            const alike = /\d/.test(letter) ? "0123456789" : letter + letter.replace(/[a-z]/, letter.toUpperCase());
            for (const each of alike) this.columns[each.charCodeAt(0)] = used;
          }
          const cell = state * WIDTH + (this.columns[letter.charCodeAt(0)] as number);
          moves[cell] ||= this.hits.push([]) - 1;
          state = moves[cell] as number;
        }
        const hits = this.hits[state] as Hit[];
        if (!hits.some((hit) => hit.rule === rule)) hits.push({ rule, index, length: trigger.length });
      }
    }
    this.moves = moves.subarray(0, this.hits.length * WIDTH);
    this.addFallbacks();
  }

  private addFallbacks(): void {
    const { moves, hits } = this;
    const fallback = new Int32Array(hits.length);
    const queue = [0];
    for (const state of queue) {
      for (let column = 0; column < WIDTH; column++) {
        const next = moves[state * WIDTH + column] as number;
        const otherwise = state && (moves[(fallback[state] as number) * WIDTH + column] as number);
        if (!next) {
          moves[state * WIDTH + column] = otherwise;
          continue;
        }
        fallback[next] = otherwise;
        hits[next]?.push(...(hits[otherwise] as Hit[]));
        queue.push(next);
      }
    }
    // Each cell becomes the next row's offset, negated when a trigger ends there: one load and one test a byte.
    for (let cell = 0; cell < moves.length; cell++) {
      const next = moves[cell] as number;
      moves[cell] = hits[next]?.length ? ~(next * WIDTH) : next * WIDTH;
    }
  }

  run(bytes: Uint8Array, text: string, found: Span[]): void {
    const { resume } = this;
    resume.fill(0);
    this.row = 0;
    for (let end = this.advance(bytes, 0); end > 0; end = this.advance(bytes, end)) {
      for (const { rule, index, length } of this.hits[this.row / WIDTH] as Hit[]) {
        const start = end - length;
        if (start >= (resume[index] as number)) resume[index] = applyRule(rule, text, start, found) - REREAD;
      }
    }
  }

  /** Moves on to the end of the next trigger, or gives 0. */
  private advance(bytes: Uint8Array, from: number): number {
    const { moves, columns } = this;
    const { length } = bytes;
    let { row } = this;
    for (let at = from; at < length; at++) {
      row = moves[(row + (columns[bytes[at] as number] as number)) | 0] as number;
      if (row >= 0) continue;
      this.row = ~row;
      return at + 1;
    }
    return 0;
  }
}
