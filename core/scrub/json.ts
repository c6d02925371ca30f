import type { Span } from "./rule";

const NUMBER = /-?\d[\d.eE+-]*/y;
const NUMBER_OR_QUOTE = /["\d-]/g;

function parses(text: string): boolean {
  if (!/^\s*[[{"]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function isEscaped(raw: string, at: number): boolean {
  let from = at;
  while (raw[from - 1] === "\\") from--;
  return (at - from) % 2 === 1;
}

/** Cuts spans to the strings and numbers of the document between `from` and `to`. A number goes whole. */
function fitted(raw: string, from: number, to: number, spans: Span[]): Span[] {
  const result: Span[] = [];
  for (let next = 0, at = from; next < spans.length; ) {
    NUMBER_OR_QUOTE.lastIndex = at;
    if (!NUMBER_OR_QUOTE.test(raw) || NUMBER_OR_QUOTE.lastIndex > to) break;
    const start = NUMBER_OR_QUOTE.lastIndex - 1;
    const number = raw[start] !== '"';
    if (number) {
      NUMBER.lastIndex = start;
      at = NUMBER.test(raw) ? NUMBER.lastIndex : start + 1;
    } else {
      at = start + 1;
      do at = raw.indexOf('"', at) + 1;
      while (at > 0 && isEscaped(raw, at - 1));
      if (at === 0) break;
    }
    for (let span = spans[next]; span && span.start < at; span = spans[++next]) {
      const first = Math.max(span.start, start + 1);
      const end = Math.min(span.end, at - 1);
      if (number) {
        if (span.end > start && result.at(-1)?.end !== at) result.push({ start, end: at, class: span.class, number });
      } else if (first < end) result.push({ start: isEscaped(raw, first) ? first - 1 : first, end, class: span.class });
      if (span.end > at) break;
    }
  }
  return result;
}

/** Where the text or one of its lines is JSON, keeps sorted, disjoint spans from breaking it. */
export function keepingJson(raw: string, spans: Span[]): Span[] {
  const risky = ({ start, end }: Span): boolean =>
    raw[start - 1] === "\\" || /^[^A-Za-z]|["\n]|^(?:true|false|null)/.test(raw.slice(start, end));
  if (!spans.some(risky)) return spans;
  if (parses(raw)) return fitted(raw, 0, raw.length, spans);
  const result: Span[] = [];
  for (let next = 0; next < spans.length; ) {
    const { start } = spans[next] as Span;
    const from = raw.lastIndexOf("\n", start) + 1;
    const to = raw.indexOf("\n", start) + 1 || raw.length;
    const first = next;
    while (next < spans.length && (spans[next] as Span).start < to) next++;
    const line = spans.slice(first, next);
    const fit = line.some(risky) && parses(raw.slice(from, to));
    const last = line.at(-1) as Span;
    // What runs on into the next record is fitted to that one.
    if (fit && last.end > to) spans[--next] = { ...last, start: to };
    for (const span of fit ? fitted(raw, from, to, line) : line) result.push(span);
  }
  return result;
}
