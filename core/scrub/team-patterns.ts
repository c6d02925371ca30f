import { RE2JS } from "re2js";
import { DocketError, messageOf } from "../errors";
import type { Span } from "./rule";

export type PatternSearch = (raw: string, found: Span[]) => void;

/** The team's own patterns, on an engine that does not backtrack, so that none can hang the scrubber. */
export function teamPatterns(sources: readonly string[]): PatternSearch {
  const patterns = sources.map((source) => {
    try {
      return RE2JS.compile(source);
    } catch (error) {
      throw new DocketError(`A scrub pattern of your team is not valid, so nothing can be sent: ${messageOf(error)}`);
    }
  });
  return (raw, found) => {
    for (const pattern of patterns) {
      const matcher = pattern.matcher(raw);
      while (matcher.find()) {
        if (matcher.end() > matcher.start())
          found.push({ start: matcher.start(), end: matcher.end(), class: "team-pattern" });
      }
    }
  };
}
