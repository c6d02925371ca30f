import { CLASS_NAMES } from "./classes";

/** Stands for a whole placeholder from an earlier run, so that no rule reads its words. */
export const PLACEHOLDER = "\x03";

const PLACEHOLDER_AT = new RegExp(`\\[REDACTED:(?:${CLASS_NAMES.join("|")})-\\d{1,7}\\]`, "y");
const COLOUR_TAIL = /\[[0-9;?]{0,40}[A-Za-z]/y;
const SPELLED_ESCAPE = /u001[bB]|x1[bB]|033|e/y;
const HEX4 = /[0-9a-fA-F]{4}/y;
const SIMPLE_ESCAPES: Record<string, number> = { n: 10, r: 13, t: 9, "/": 47 };
const WIDE: Record<number, number> = {
  8216: 39,
  8217: 39,
  8220: 34,
  8221: 34,
  8594: 9,
  9474: 124,
  8230: 0x85,
  8211: 45,
  8212: 45,
  65306: 58,
};
const BACKSLASH = 92;
const ESCAPE = 27;
const BRACKET = 91;
/** Everything that does not stand for itself. */
const SPECIAL = /[\\\x1b\x80-\uffff]|\[(?=RED)/g;

function lengthAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex - at : 0;
}

/** One byte for any UTF-16 unit. Letters of other scripts stay distinct enough to tell values apart. */
function narrow(code: number): number {
  if (code < 256) return code === 0xa0 ? 32 : code;
  return WIDE[code] ?? (code >= 0x2000 && code < 0x3040 ? 32 : 0xc0 + (code % 64));
}

/**
 * Text as the rules see it: one byte a character, colour codes gone, and string escapes decoded at any depth.
 * A quotation mark escaped once becomes \x01, and deeper \x02, so that a value ends at a quote of its own depth.
 * Positions map back to whole escapes, which is why scrubbed JSON still parses.
 */
export class View {
  readonly bytes: Buffer;
  readonly text: string;
  /** Pairs of a view position and the raw position that it stands at, wherever the two drift further apart. */
  private readonly drift: number[] = [0, 0];

  constructor(raw: string) {
    const bytes = Buffer.from(raw, "latin1");
    let size = 0;
    for (let at = 0; at < raw.length; ) {
      let code = raw.charCodeAt(at);
      if (code < 128 && code !== BACKSLASH) {
        SPECIAL.lastIndex = at;
        const next = SPECIAL.test(raw) ? SPECIAL.lastIndex - 1 : raw.length;
        if (size === at) size = at = next;
        else if (next - at > 48) {
          bytes.copyWithin(size, at, next);
          size += next - at;
          at = next;
        } else while (at < next) bytes[size++] = bytes[at++] as number;
        if (at === raw.length) break;
        code = raw.charCodeAt(at);
      }
      let width = 1;
      let byte = narrow(code);
      if (code === BACKSLASH) {
        let slashes = 1;
        while (raw.charCodeAt(at + slashes) === BACKSLASH) slashes++;
        // An escape takes a power of two of them. Any before those are a backslash of the text, as at a line's end.
        const own = slashes & -slashes;
        const literal = own < slashes && raw[at + slashes] === "n";
        if (literal) slashes -= own;
        const decoded = literal ? BACKSLASH + 1 : decodeEscape(raw, at, slashes);
        width = slashes + (decoded >> 9);
        byte = (decoded & 511) - 1;
      } else if (code === ESCAPE) {
        width += lengthAt(COLOUR_TAIL, raw, at + 1);
        byte = -1;
      } else if (code === BRACKET) {
        width = lengthAt(PLACEHOLDER_AT, raw, at) || 1;
        if (width > 1) byte = 3;
      } else if ((code >= 0x200b && code <= 0x200d) || code === 0xfeff) byte = -1;
      at += width;
      if (byte >= 0) bytes[size++] = byte;
      if (byte < 0) this.drift.push(size, at - width, size, at);
      else if (width > 1) this.drift.push(size, at);
    }
    this.bytes = bytes.subarray(0, size);
    this.text = this.bytes.toString("latin1");
  }

  /** Where a span of the view lies in the raw text. Colour codes at either edge stay outside it. */
  toRaw(start: number, end: number): [number, number] {
    const first = this.lastDriftUpTo(start);
    let last = this.lastDriftUpTo(end);
    while (last > 0 && this.drift[last - 2] === end) last -= 2;
    const raw = (pair: number, at: number): number =>
      (this.drift[pair + 1] as number) + at - (this.drift[pair] as number);
    return [raw(first, start), raw(last, end)];
  }

  private lastDriftUpTo(at: number): number {
    let low = 0;
    for (let high = this.drift.length / 2 - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if ((this.drift[middle * 2] as number) <= at) low = middle;
      else high = middle - 1;
    }
    return low * 2;
  }
}

/** What a run of backslashes stands for, packed to avoid an allocation: characters taken after it << 9, byte + 1. */
function decodeEscape(raw: string, at: number, slashes: number): number {
  const after = at + slashes;
  const next = raw[after] ?? "";
  const simple = SIMPLE_ESCAPES[next];
  if (simple !== undefined) {
    const startsUserName = raw[at - 1] === "s" && /[:\\]\\Users$/i.test(raw.slice(Math.max(0, at - 7), at));
    return startsUserName ? BACKSLASH + 1 : (1 << 9) | (simple + 1);
  }
  if (next === '"' && slashes % 2 === 1) return (1 << 9) | (slashes % 4 === 1 ? 2 : 3);
  const spelled = lengthAt(SPELLED_ESCAPE, raw, after);
  const colour = spelled && lengthAt(COLOUR_TAIL, raw, after + spelled);
  if (colour) return (spelled + colour) << 9;
  if (next === "u" && lengthAt(HEX4, raw, after + 1)) {
    const code = Number.parseInt(raw.slice(after + 1, after + 5), 16);
    return (5 << 9) | ((code === 34 ? 1 : narrow(code)) + 1);
  }
  return BACKSLASH + 1;
}
