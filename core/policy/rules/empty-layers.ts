import { indexRule, type Rule } from "../rule";
import { listAt } from "../toml/tree";

/** A virtual index over nothing. */
export const emptyLayers: Rule = indexRule("empty-layers", "warning", (index, report) => {
  const layers = listAt(index.table, "layers");
  if (layers?.items.length === 0) report(layers, "With no layers, this index serves nothing.");
});
