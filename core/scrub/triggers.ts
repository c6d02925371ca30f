import type { Rule, Span } from "./rule";

interface Hit {
  rule: Rule;
  length: number;
}

const WIDTH = 64;
const ACCEPTS = 1 << 30;

export function applyRule(rule: Rule, text: string, at: number, found: Span[]): void {
  rule.pattern.lastIndex = at;
  const match = rule.pattern.exec(text);
  if (match) rule.read(match, text, found);
}

/** Finds the triggers of every rule in one pass (an Aho-Corasick automaton), and tries each rule only there. */
export class TriggerScan {
  private readonly columns = new Uint8Array(256);
  private readonly moves: Int32Array;
  private readonly hits: Hit[][] = [[]];

  constructor(rules: readonly Rule[]) {
    const letters = rules.reduce((sum, rule) => sum + rule.triggers.join("").length, 1);
    const moves = new Int32Array(letters * WIDTH);
    let used = 0;
    for (const rule of rules) {
      for (const trigger of rule.triggers) {
        let state = 0;
        for (const letter of trigger.toLowerCase()) {
          if (!this.columns[letter.charCodeAt(0)]) {
            used++;
            if (used === WIDTH) throw new Error("The triggers use too many distinct characters.");
            const alike = /\d/.test(letter) ? "0123456789" : letter + letter.toUpperCase();
            for (const each of alike) this.columns[each.charCodeAt(0)] = used;
          }
          const cell = state * WIDTH + (this.columns[letter.charCodeAt(0)] as number);
          moves[cell] ||= this.hits.push([]) - 1;
          state = moves[cell] as number;
        }
        const hits = this.hits[state] as Hit[];
        if (!hits.some((hit) => hit.rule === rule)) hits.push({ rule, length: trigger.length });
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
    // Each cell becomes the next row's offset, flagged when a trigger ends there: one load and one test a byte.
    for (let cell = 0; cell < moves.length; cell++) {
      const next = moves[cell] as number;
      moves[cell] = (next * WIDTH) | (hits[next]?.length ? ACCEPTS : 0);
    }
  }

  run(bytes: Uint8Array, text: string, found: Span[]): void {
    const { moves, columns } = this;
    let row = 0;
    for (let at = 0; at < bytes.length; at++) {
      row = moves[row + (columns[bytes[at] as number] as number)] as number;
      if (row < ACCEPTS) continue;
      row -= ACCEPTS;
      for (const { rule, length } of this.hits[row / WIDTH] as Hit[]) applyRule(rule, text, at + 1 - length, found);
    }
  }
}
