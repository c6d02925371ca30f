import { CLASS_NAMES } from "./classes";

/** Stands for a whole placeholder from an earlier run, so that no rule reads its words. */
export const PLACEHOLDER = "\x03";

const PLACEHOLDER_AT = new RegExp(`\\[REDACTED:(?:${CLASS_NAMES.join("|")})-\\d{1,7}\\]`, "y");
const COLOUR_TAIL = /\[[0-9;?]{0,40}[A-Za-z]/y;
const SHOWN_COLOUR_TAIL = /\[[0-9;]{0,40}m/y;
const SPELLED_ESCAPE = /u001[bB]|x1[bB]|033|e/y;
const HOMES = /(?:[:\\]\\Users|\\home)$/i;
const HEX4 = /[0-9a-fA-F]{4}/y;
const SIMPLE_ESCAPES = new Uint8Array(256);
for (const [letter, byte] of Object.entries({ n: 10, r: 13, t: 9, "/": 47 }))
  SIMPLE_ESCAPES[letter.charCodeAt(0)] = byte;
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
const CARET = 94;
const QUOTE = 34;
/** A character that may not stand for itself. */
const SPECIAL = /[\\\x1b\x80-\uffff]|\[RED|\^\[\[/;
const MAY_BE_SPECIAL = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || byte === BACKSLASH || byte === ESCAPE || byte === BRACKET || byte === CARET),
);
const BEYOND_A_BYTE = /[\u0100-\uffff]/g;
/** The raw text is mapped to the view once in this many characters, and read again from there when a span needs it. */
const STRETCH = 128;
const NOTHING = -1;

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
  /** The source as it was written. For a source in UTF-8, each of its bytes is one character here. */
  readonly raw: string;
  readonly bytes: Buffer;
  readonly text: string;
  private readonly utf8: boolean;
  /** Pairs of a view position and the raw position that it stands at. There are none if the two never differ. */
  private readonly marks: Int32Array | undefined;
  private marked = 0;
  /** How much of the raw text the last `decode` or `decodeStretch` took. */
  private width = 1;

  /** A buffer must hold valid UTF-8, and is overwritten. */
  constructor(source: string | Buffer) {
    this.utf8 = typeof source !== "string";
    const raw = typeof source === "string" ? source : source.toString("latin1");
    const bytes = typeof source === "string" ? Buffer.from(source, "latin1") : source;
    this.raw = this.text = raw;
    this.bytes = bytes;
    if (!SPECIAL.test(raw)) return;
    BEYOND_A_BYTE.lastIndex = 0;
    while (BEYOND_A_BYTE.test(raw)) bytes[BEYOND_A_BYTE.lastIndex - 1] = 255;
    this.marks = new Int32Array(2 * Math.ceil(raw.length / STRETCH));
    this.bytes = bytes.subarray(0, this.decodeAll(bytes, this.marks));
    this.text = this.bytes.toString("latin1");
  }

  /** Where a span of the view lies in the raw text. Colour codes at either edge stay outside it. */
  toRaw(start: number, end: number): [number, number] {
    const { marks } = this;
    return marks ? [this.locate(start, marks), this.locate(end - 1, marks) + this.width] : [start, end];
  }

  /** A stretch of the raw text, as the characters that it was written for. */
  written(start: number, end: number): string {
    const text = this.raw.slice(start, end);
    return this.utf8 && /[\x80-\xff]/.test(text) ? Buffer.from(text, "latin1").toString() : text;
  }

  /** Turns the bytes into the view's, in place, and gives their number. */
  private decodeAll(bytes: Uint8Array, marks: Int32Array): number {
    let size = 0;
    for (let at = 0; at < bytes.length; at += this.width) {
      marks[this.marked++] = size;
      marks[this.marked++] = at;
      size = this.decodeStretch(bytes, at, size);
    }
    return size;
  }

  private decodeStretch(bytes: Uint8Array, from: number, to: number): number {
    const special = MAY_BE_SPECIAL;
    const end = Math.min(from + STRETCH, bytes.length);
    let at = from;
    let size = to;
    while (at < end) {
      for (; at < end && special[bytes[at] as number] === 0; at++) bytes[size++] = bytes[at] as number;
      if (at === end) break;
      const byte = this.decode(at);
      at += this.width;
      if (byte !== NOTHING) bytes[size++] = byte;
    }
    this.width = at - from;
    return size;
  }

  /** Where a character of the view starts in the raw text. Its width there is left in `width`. */
  private locate(position: number, marks: Int32Array): number {
    let low = 0;
    for (let high = this.marked / 2 - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if ((marks[middle * 2] as number) <= position) low = middle;
      else high = middle - 1;
    }
    let at = marks[low * 2 + 1] as number;
    for (let size = marks[low * 2] as number; this.decode(at) === NOTHING || size++ < position; ) at += this.width;
    return at;
  }

  /** The view's byte for what starts at a raw position. */
  private decode(at: number): number {
    const { raw } = this;
    let code = raw.charCodeAt(at);
    this.width = 1;
    if (code === BACKSLASH) {
      let slashes = 1;
      while (raw.charCodeAt(at + slashes) === BACKSLASH) slashes++;
      // An escape takes a power of two of them. Any before those are a backslash of the text, as at a line's end.
      const own = slashes & -slashes;
      const literal = own < slashes && raw[at + slashes] === "n";
      if (literal) slashes -= own;
      const decoded = literal ? BACKSLASH + 1 : decodeEscape(raw, at, slashes);
      this.width = slashes + (decoded >> 9);
      return (decoded & 511) - 1;
    }
    if (code === ESCAPE) {
      this.width += lengthAt(COLOUR_TAIL, raw, at + 1);
      return NOTHING;
    }
    // A colour code as `cat -v` and `less` show it
    const shown = code === CARET && raw[at + 1] === "[" ? lengthAt(SHOWN_COLOUR_TAIL, raw, at + 2) : 0;
    if (shown) {
      this.width = shown + 2;
      return NOTHING;
    }
    if (code === BRACKET && raw[at + 1] === "R") {
      this.width = lengthAt(PLACEHOLDER_AT, raw, at) || 1;
      return this.width > 1 ? 3 : code;
    }
    if (code > 127 && this.utf8) {
      this.width = Math.clz32(~(code << 24));
      code &= 127 >> this.width;
      for (let next = 1; next < this.width; next++) code = (code << 6) | (raw.charCodeAt(at + next) & 63);
    }
    // A surrogate pair is one character, as it is in UTF-8.
    if (code >> 10 === 0x36 && raw.charCodeAt(at + 1) >> 10 === 0x37) {
      code = raw.codePointAt(at) as number;
      this.width = 2;
    }
    return (code >= 0x200b && code <= 0x200d) || code === 0xfeff ? NOTHING : narrow(code);
  }
}

/** What a run of backslashes stands for, packed to avoid an allocation: characters taken after it << 9, byte + 1. */
function decodeEscape(raw: string, at: number, slashes: number): number {
  const after = at + slashes;
  const next = raw.charCodeAt(after);
  const simple = next < 256 && SIMPLE_ESCAPES[next];
  if (simple) {
    const startsUserName =
      (raw[at - 1] === "s" || raw[at - 1] === "e") && HOMES.test(raw.slice(Math.max(0, at - 7), at));
    return startsUserName ? BACKSLASH + 1 : (1 << 9) | (simple + 1);
  }
  if (next === QUOTE && slashes % 2 === 1) return (1 << 9) | (slashes % 4 === 1 ? 2 : 3);
  const spelled = lengthAt(SPELLED_ESCAPE, raw, after);
  const colour = spelled && lengthAt(COLOUR_TAIL, raw, after + spelled);
  if (colour) return (spelled + colour) << 9;
  if (raw[after] === "u" && lengthAt(HEX4, raw, after + 1)) {
    const code = Number.parseInt(raw.slice(after + 1, after + 5), 16);
    return (5 << 9) | ((code === QUOTE ? 1 : narrow(code)) + 1);
  }
  return BACKSLASH + 1;
}
