import { nameIn } from "../config";
import { indexRule, type Rule, removeItem } from "../rule";
import { NAME_LISTS } from "../schema/policy";

/** An entry that its list already has. */
export const duplicateEntry: Rule = indexRule("duplicate-entry", "info", (index, report, config) => {
  for (const { key, value } of index.policy?.entries.values() ?? []) {
    if (value.kind !== "array" || value.items.length < 2) continue;
    const seen = new Set<string>();
    const isNames = NAME_LISTS.includes(key);
    for (const item of value.items) {
      if (item.kind !== "string") continue;
      const before = seen.size;
      if (seen.add(isNames ? nameIn(index, item.value) : item.value).size === before)
        report(item, "The list already has this entry.", removeItem(config, item));
    }
  }
});
