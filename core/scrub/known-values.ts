import type { ScrubClass } from "./classes";
import type { Span } from "./rule";

const GRAM = 4;
const KEY_LENGTH = 48;
const WORD = /[A-Za-z0-9]/;

interface Known {
  value: string;
  class: ScrubClass;
  /** A short or plain value is only itself as a whole word: "4821" is not in "148210". */
  wholeWord: boolean;
}

const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> 14;

/** Values recognised somewhere, to be found everywhere. The search costs the same for ten values or a million. */
export class KnownValues {
  private readonly starts = new Uint8Array(1 << 18);
  /** The first and the last three bytes of each value's first gram. */
  private readonly triples = new Uint8Array(1 << 18);
  private readonly keyLengths = new Map<number, number[]>();
  private readonly byKey = new Map<string, Known[]>();
  private readonly values = new Set<string>();
  private readonly short: Known[] = [];
  private last: Known | undefined;

  /** `value` is view text. With `anywhere`, it also goes from inside longer words. */
  add(value: string, name: ScrubClass, anywhere = false): void {
    if (!value || this.values.has(value)) return;
    this.values.add(value);
    const plain =
      (value.length < 8 && !/^(?=.{6})(?=.*[g-z]).*\d/i.test(value)) ||
      /^(?:[A-Za-z]{1,15}|[\d.]+)$/.test(value) ||
      name === "user-name";
    const known = { value, class: name, wholeWord: plain && !anywhere };
    if (value.length < GRAM) {
      this.short.push(known);
      return;
    }
    let gram = 0;
    for (let at = 0; at < GRAM; at++) gram = (gram << 8) | value.charCodeAt(at);
    const key = value.slice(0, KEY_LENGTH);
    this.starts[slotOf(gram)] = 1;
    for (const three of [gram >>> 8, gram & 0xffffff]) this.triples[slotOf(three)] = 1;
    const lengths = this.keyLengths.get(gram) ?? [];
    if (!lengths.includes(key.length)) this.keyLengths.set(gram, [...lengths, key.length]);
    const sharing = this.byKey.get(key);
    if (!sharing) this.byKey.set(key, [known]);
    else if (!sharing.some((other) => other.value.length === value.length)) sharing.push(known);
  }

  find(bytes: Uint8Array, text: string, found: Span[]): void {
    if (this.values.size === 0) return;
    const { starts, triples } = this;
    this.last = undefined;
    const grams = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const last = bytes.length - GRAM;
    // The last three bytes of one gram are the first three of the next, so one look-up serves both.
    for (let at = 0; at <= last; at += 2) {
      const gram = grams.getInt32(at);
      if (triples[slotOf(gram & 0xffffff)] === 0) continue;
      if (starts[slotOf(gram)]) this.confirm(gram, text, at, found);
      const next = at < last ? grams.getInt32(at + 1) : undefined;
      if (next !== undefined && starts[slotOf(next)]) this.confirm(next, text, at + 1, found);
    }
    for (const known of this.short) {
      for (let at = text.indexOf(known.value); at >= 0; at = text.indexOf(known.value, at + 1)) {
        accept(known, text, at, found);
      }
    }
  }

  private confirm(gram: number, text: string, start: number, found: Span[]): void {
    for (const length of this.keyLengths.get(gram) ?? []) {
      // Long values that start alike, such as JWTs, are listed once for each length.
      for (const known of this.byKey.get(text.slice(start, start + length)) ?? []) {
        const end = start + known.value.length;
        if (end <= (found.at(-1)?.end ?? 0) && start >= (found.at(-1)?.start ?? 0)) continue;
        // A long value that overlaps itself would be compared afresh at every period.
        if (known === this.last && start + KEY_LENGTH < (found.at(-1)?.end ?? 0)) continue;
        if (known.value.length >= KEY_LENGTH && !this.values.has(text.slice(start, end))) continue;
        if (accept(known, text, start, found)) this.last = known;
      }
    }
  }
}

function accept(known: Known, text: string, start: number, found: Span[]): boolean {
  const end = start + known.value.length;
  if (known.wholeWord && WORD.test((text[start - 1] ?? "") + (text[end] ?? ""))) return false;
  found.push({ start, end, class: known.class });
  return true;
}
