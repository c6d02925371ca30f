import type { Config } from "../config";
import { closest, type Report, type Rule, replaceText } from "../rule";
import { LARGEST } from "../schema/types";

/** A value of the right kind that its key does not take. */
export const invalidValue: Rule = {
  name: "invalid-value",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const { entry, value, type } of config.constrained) {
      const key = `\`${entry.key}\``;
      if (type.kind === "list" && value.kind === "array" && value.items.length === 0)
        report(value, `${key} must not be empty.`);
      if (type.kind === "integer" && value.kind === "integer") {
        if (value.value < type.least) report(value, `${key} must be at least ${type.least}.`);
        if (value.value > type.most)
          report(value, `${key} must be at most ${type.most === LARGEST ? "2^63 - 1" : type.most}.`);
      }
      if (value.kind !== "string") continue;
      const problem = type.kind === "string" && type.problem?.(value.value);
      if (problem) report(value, `${key}: ${problem}`);
      if (type.kind !== "word" || type.words.includes(value.value)) continue;
      const guess = closest(value.value, type.words);
      report(
        value,
        `${key} takes ${type.words.map((word) => `"${word}"`).join(", ")}.`,
        guess ? replaceText(value, guess) : undefined,
      );
    }
  },
};
