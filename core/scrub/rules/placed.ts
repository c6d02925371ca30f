import type { Rule, Span } from "../rule";
import { isLikelyPassword } from "./passwords";
import { isCodeName } from "./values";

/** A password that the pattern's first group holds. */
export function placed(
  triggers: string[],
  pattern: RegExp,
  accept: (value: string, match: RegExpExecArray) => boolean = isLikelyPassword,
): Rule {
  return {
    triggers,
    pattern,
    read(match: RegExpExecArray, _text: string, found: Span[]): void {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      const value = match[1] as string;
      if (accept(value, match) && !isCodeName(value)) found.push({ start, end, class: "password" });
    },
  };
}
