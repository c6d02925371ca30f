import type { Fault, Range, Value } from "./tree";

const PLAIN_BASIC = /[^"\\\x00-\x08\x0a-\x1f\x7f]*/y;
const PLAIN_LITERAL = /[^'\x00-\x08\x0a-\x1f\x7f]*/y;
const COMMENT = /[^\x00-\x08\x0a-\x1f\x7f]*/y;
const ODD_SPACES = /[\u00a0\u2000-\u200b\u202f\u205f\u3000\ufeff]+/y;
const LONE_RETURN = "A carriage return alone does not end a line. Save the file with LF or CRLF line ends.";
const LINE_JOIN = /\\[ \t]*\r?\n(?:[ \t]|\r?\n)*/y;
const CODE_POINT = /x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})/y;
const ESCAPES: Record<string, string> = {
  b: "\b",
  t: "\t",
  n: "\n",
  f: "\f",
  r: "\r",
  e: "\x1b",
  '"': '"',
  "\\": "\\",
};
const BARE_VALUE = /\d{4}-\d\d-\d\d \d\d:[^\s,\]}#]*|[^\s,\]}#]*/y;
const INTEGER = /^(?:[+-]?(?:0|[1-9](?:_?\d)*)|0x[\da-fA-F](?:_?[\da-fA-F])*|0o[0-7](?:_?[0-7])*|0b[01](?:_?[01])*)$/;
const FLOAT = /^[+-]?(?:inf|nan|(?:0|[1-9](?:_?\d)*)(?:\.\d(?:_?\d)*)?(?:[eE][+-]?\d(?:_?\d)*)?)$/;
const TIME = "(?:[01]\\d|2[0-3]):[0-5]\\d(?::(?:[0-5]\\d|60)(?:\\.\\d+)?)?";
const DATETIME = new RegExp(
  `^(?:(\\d{4}-\\d\\d-\\d\\d)(?:[Tt ]${TIME}(?:[Zz]|[+-](?:[01]\\d|2[0-3]):[0-5]\\d)?)?|${TIME})$`,
);

export function isDay(day: string): boolean {
  const time = Date.parse(day);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(day);
}

/** TOML's largest integer and the next thousand round to one double, so those past it become infinite. */
function wholeNumber(digits: string): number {
  const value = Number(digits);
  return value === 2 ** 63 && BigInt(digits) >= 2n ** 63n ? Number.POSITIVE_INFINITY : value;
}

/** TOML 1.1's tokens. A fault is noted and scanning goes on. No message quotes the text, which may be a secret. */
export class Scanner {
  at = 0;
  readonly faults: Fault[] = [];
  readonly comments: Range[] = [];

  constructor(readonly text: string) {}

  fault(message: string, start = this.at, end = start + 1): void {
    if (this.faults.at(-1)?.start === start) return;
    const loneReturn = this.text[start] === "\r" && this.text[start + 1] !== "\n";
    this.faults.push({ message: loneReturn ? LONE_RETURN : message, start, end: Math.min(end, this.text.length) });
  }

  /** Moves past what a sticky pattern matches here, and says whether it did. */
  take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  get atLineEnd(): boolean {
    const code = this.text.charCodeAt(this.at);
    return code === 10 || this.at >= this.text.length || (code === 13 && this.text.charCodeAt(this.at + 1) === 10);
  }

  skipSpaces(): void {
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code === 32 || code === 9) this.at++;
      else if (!(code > 127 && this.skipOddSpaces())) return;
    }
  }

  /** Text copied from a web page brings spaces that look ordinary, and that TOML does not allow. */
  private skipOddSpaces(): boolean {
    const start = this.at;
    if (!this.take(ODD_SPACES)) return false;
    const code = this.text.charCodeAt(start).toString(16).toUpperCase().padStart(4, "0");
    this.fault(`This is an invisible character (U+${code}), not an ordinary space. Retype it.`, start, this.at);
    return true;
  }

  skipLine(): void {
    while (!this.atLineEnd) this.at++;
  }

  /** Spaces, line breaks and comments. */
  skipBlank(): void {
    for (const { text } = this; ; ) {
      const code = text.charCodeAt(this.at);
      if (code === 32 || code === 10 || code === 9 || (code === 13 && text.charCodeAt(this.at + 1) === 10)) this.at++;
      else if (code === 35) this.comment();
      else if (!(code > 127 && this.skipOddSpaces())) return;
    }
  }

  private comment(): void {
    const start = this.at;
    this.take(COMMENT);
    if (!this.atLineEnd) this.fault("A comment cannot hold a control character.");
    this.skipLine();
    this.comments.push({ start, end: this.at });
  }

  string(): Value {
    const { text } = this;
    const start = this.at;
    const quote = text[start] as string;
    const long = text[start + 1] === quote && text[start + 2] === quote;
    this.at += long ? 3 : 1;
    if (long) this.take(/\r?\n/y);
    for (let value = ""; ; ) {
      const from = this.at;
      this.take(quote === '"' ? PLAIN_BASIC : PLAIN_LITERAL);
      value += text.slice(from, this.at);
      const next = text[this.at];
      if (next === quote) {
        let run = 1;
        while (long && run < 5 && text[this.at + run] === quote) run++;
        this.at += run;
        if (!long || run >= 3)
          return { kind: "string", value: long ? value + quote.repeat(run - 3) : value, start, end: this.at };
        value += quote.repeat(run);
      } else if (next === undefined || (!long && this.atLineEnd)) {
        this.fault("This string has no closing quote.", start, long ? start + 3 : this.at);
        return { kind: "invalid", start, end: this.at };
      } else if (next === "\\") value += long && this.take(LINE_JOIN) ? "" : this.escape();
      else {
        if (!this.atLineEnd) this.fault("A string cannot hold a control character.");
        value += text[this.at++];
      }
    }
  }

  private escape(): string {
    const start = this.at++;
    const simple = ESCAPES[this.text[this.at] ?? ""];
    if (simple) {
      this.at++;
      return simple;
    }
    const code = this.take(CODE_POINT) ? Number.parseInt(this.text.slice(start + 2, this.at), 16) : -1;
    if (code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
    this.fault("TOML has no such escape. For a backslash, write two, or use 'single quotes'.", start, start + 2);
    return "\\";
  }

  /** A number, a boolean or a date. */
  bare(): Value {
    const start = this.at;
    this.take(BARE_VALUE);
    const end = this.at;
    const word = this.text.slice(start, end);
    if (word === "true" || word === "false") return { kind: "boolean", value: word === "true", start, end };
    if (INTEGER.test(word)) return { kind: "integer", value: wholeNumber(word.replaceAll("_", "")), start, end };
    if (FLOAT.test(word)) return { kind: "float", start, end };
    const date = DATETIME.exec(word);
    if (date && (!date[1] || isDay(date[1]))) return { kind: "datetime", start, end };
    const advice = /^(?:true|false)$/i.test(word)
      ? "Write true and false in lower case."
      : /^[+-]?\d/.test(word)
        ? "This is not a number or a date. A number has no unit, and text needs quotes."
        : "Text needs straight quotes around it.";
    this.fault(word ? advice : "A value is missing here.", word ? start : start - 1, end);
    return { kind: "invalid", start, end };
  }
}
