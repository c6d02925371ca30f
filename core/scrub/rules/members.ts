import type { ScrubClass } from "../classes";
import { QUOTES, type Span } from "../rule";
import { isPlainName } from "./names";
import { isCodeName } from "./values";

export interface Member {
  value: string;
  quoted: boolean;
  /** The name that it is given, if any. */
  name: string | undefined;
  /** How many values come before it. */
  place: number;
}

const Q = `[${QUOTES}]`;
const MEMBER = new RegExp(
  `(?:${Q}?(?<![\\w.@-])([\\w.@-]{1,80})${Q}? {0,20}(?:=>|=(?!=|[\\s,\\]]*$)|:(?=[\\s${QUOTES}])|(?<=${Q}):) {0,20})?(?:b?(${Q})(.{0,512}?)\\2|([^\\s${QUOTES},;(){}[\\]]{1,512}))`,
  "g",
);

/** Judges each value in a stretch of a list, a map, a call or a file, unless its own name says that it is no secret. */
export function readMembers(
  stretch: string,
  offset: number,
  found: Span[],
  judge: (member: Member) => ScrubClass | false,
): void {
  let place = 0;
  for (const { 0: whole, 1: name, 2: quote, 3: inside, 4: bare, index } of stretch.matchAll(MEMBER)) {
    const value = inside ?? (bare as string).replace(/^[\w.@-]+:(?=[^/\d])/, "");
    const end = offset + index + whole.length - (quote ? 1 : 0);
    const member = { value, quoted: Boolean(quote), name, place: place++ };
    if (value.length < 4 || (name && isPlainName(name)) || (!quote && isCodeName(value))) continue;
    const removed = judge(member);
    if (removed) found.push({ start: end - value.length, end, class: removed });
  }
}
