import type { ScrubClass } from "./classes";

export interface Span {
  start: number;
  end: number;
  class: ScrubClass;
  /** A JSON number, whose placeholder needs quotes. */
  number?: boolean;
}

export interface Rule {
  /** Literals, one of which starts every match. Case is ignored, and any digit stands for every digit. */
  triggers: readonly string[];
  /** Sticky, and tried where a trigger starts. Every repeat must be bounded. */
  pattern: RegExp;
  /** Turns a match into what must go. The text is a `View`: see there for its stand-in characters. */
  read(match: RegExpExecArray, text: string, found: Span[]): void;
}

/** Any quotation mark of a view, for use inside a character class. */
export const QUOTES = "\"'`\x01\x02";

/** What a tool puts in front of a line: a time, a line number, a file or container name, a diff marker. */
export const GUTTER =
  "(?:\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,18}Z| {0,8}\\d{1,6} {0,4}[\\t:|+-]|[a-z][\\w-]{0,40}-\\d {1,8}\\||[\\w./-]{0,120}\\.\\w{1,12}[:-]\\d{1,6}[:-])?(?:[+>-]|< )?";
/** From the end of one line to the content of the next. */
export const BREAK = `\\r?\\n${GUTTER}[ \\t]{0,40}`;

/** The same before a value that stands alone, whose own first characters must not be taken for a gutter. */
export const WIDE_BREAK = `\\r?\\n(?:${GUTTER}(?:(?<=[\\t|])|(?=[ \\t])))?[ \\t]{0,40}`;

/**
 * A rule that removes the end of its match: the last group, or without groups all of it.
 */
export function tailRule(
  name: ScrubClass,
  triggers: readonly string[],
  pattern: RegExp,
  accept: (value: string, match: RegExpExecArray) => boolean = () => true,
): Rule {
  return {
    triggers,
    pattern,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const value = match.findLast((group) => group !== undefined) as string;
      const end = match.index + match[0].length;
      if (accept(value, match)) found.push({ start: end - value.length, end, class: name });
    },
  };
}

/** The text of the line before `at`, at most `most` characters of it. */
export function lineBefore(text: string, at: number, most: number): string {
  const before = text.slice(Math.max(0, at - most), at);
  return before.slice(before.lastIndexOf("\n") + 1);
}
