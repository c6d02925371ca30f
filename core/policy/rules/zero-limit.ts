import { indexRule, type Rule, removeEntry } from "../rule";
import { QUOTAS, SIZE_LIMITS } from "../schema/policy";
import { entriesAt } from "../toml/tree";

const LIMITS = [...SIZE_LIMITS, ...QUOTAS];

/** A limit of 0, which does not mean unlimited. */
export const zeroLimit: Rule = indexRule("zero-limit", "warning", (index, report, config) => {
  for (const entry of entriesAt(index.policy, ...LIMITS)) {
    if (entry.value.kind === "integer" && entry.value.value === 0)
      report(
        entry.value,
        "0 is a real limit, which nothing fits. For no limit, leave the key out.",
        removeEntry(config, entry),
      );
  }
});
