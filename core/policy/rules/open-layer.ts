import { indexRule, type Rule } from "../rule";
import { flagAt, tableAt } from "../toml/tree";

/** A rule that a layer's own route gets around. */
export const openLayer: Rule = indexRule("open-layer", "info", (index, report, config) => {
  if (index.role !== "virtual") return;
  for (const entry of index.policy?.entries.values() ?? []) {
    if (!/^(?:allow|block)_/.test(entry.key) || (entry.value.kind === "array" && entry.value.items.length === 0))
      continue;
    const layer = index.layers.find(
      (each) =>
        each.reachesCache &&
        !each.policy?.entries.has(entry.key) &&
        (flagAt(each.table, "anonymous_read") ??
          flagAt(tableAt(config.root, "auth"), "default_anonymous_read") ??
          true),
    );
    if (!layer) continue;
    report(entry, `This holds only on this route. The layer "${layer.name}" can still be read on its own, without it.`);
    return;
  }
});
