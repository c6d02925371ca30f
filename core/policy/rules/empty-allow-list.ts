import { indexRule, type Rule } from "../rule";

/** An empty allow list, which allows everything. */
export const emptyAllowList: Rule = indexRule("empty-allow-list", "warning", (index, report) => {
  for (const { key, value } of index.policy?.entries.values() ?? []) {
    if (value.kind === "array" && value.items.length === 0 && key.startsWith("allow_"))
      report(value, "An empty allow list is switched off: it allows everything.");
  }
});
