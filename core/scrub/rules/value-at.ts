import { QUOTES } from "../rule";

export interface Located {
  start: number;
  value: string;
  quoted: boolean;
}

/** A bare value is judged by this much of it. */
const JUDGED = 160;
const OPENING = new RegExp(`(?:[brfuN@]|\\[ ?|(?:[A-Za-z_.:]{1,24}|\\[\\]byte)\\()?("""|'''|\x01{3}|[${QUOTES}])`, "y");
/** Strings as Lua, Perl and Ruby may write them. */
const LONG_QUOTE = /(\[\[|(?:qq?|%q)[({])([^\s[\](){},]{5,200})(?=[\])}])/y;
const BARE = new RegExp(`[^\\s${QUOTES}]{1,${JUDGED}}`, "y");
const BEFORE_PLACEHOLDER = /^[^\x03=:/]{5,}[A-Za-z0-9!](?=\x03)/;
const BARE_REST = new RegExp(`[^\\s${QUOTES}]{0,65536}`, "y");

/** The value that starts at `at`: to its closing quote, or to where a bare value ends. */
export function valueAt(text: string, at: number): Located | undefined {
  OPENING.lastIndex = at;
  const opening = OPENING.exec(text);
  if (opening) {
    if (/env|get|input|read|require|import|\bt\(|config|prompt|header|^_\(/i.test(opening[0])) return undefined;
    const start = at + opening[0].length;
    const window = text.slice(start, start + 4096);
    const value = window.slice(0, Math.max(0, window.indexOf(opening[1] as string)));
    if (window.startsWith(opening[1] as string)) return undefined;
    if (value && !/\n|"[,:] ?"/.test(value)) {
      // A quote that ends a string, as in "password=" + name + "&", opens nothing.
      const between = /^\s*[+,.;)}\]]\s|^[,:}\]]+$|^\s*\+.*\+\s*$|^[,}\]][\d,{}[\]]*[,{[]$/.test(value);
      return between ? undefined : { start, value, quoted: true };
    }
    if (/^[,;)}\]]/.test(window)) return undefined;
    at = start;
  }
  LONG_QUOTE.lastIndex = at;
  const long = LONG_QUOTE.exec(text);
  if (long) return { start: at + (long[1] as string).length, value: long[2] as string, quoted: true };
  BARE.lastIndex = at;
  const bare = BARE.exec(text)?.[0];
  // A placeholder stuck to a value does not excuse it.
  return bare ? { start: at, value: BEFORE_PLACEHOLDER.exec(bare)?.[0] ?? bare, quoted: false } : undefined;
}

/** Where a value ends, which for a long bare one lies beyond the part that was judged. */
export function endOf(text: string, { start, value, quoted }: Located): number {
  if (quoted || value.length < JUDGED - 4) return start + value.length;
  BARE_REST.lastIndex = start + value.length;
  BARE_REST.test(text);
  return BARE_REST.lastIndex;
}
