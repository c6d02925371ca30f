import { indexRule, type Rule } from "../rule";
import { textsAt } from "../toml/tree";

/** A layer of another ecosystem than its virtual index. */
export const mixedEcosystems: Rule = indexRule("mixed-ecosystems", "warning", (index, report, config) => {
  for (const name of textsAt(index.table, "layers")) {
    const layer = config.byName.get(name.value);
    if (layer && layer.ecosystem !== index.ecosystem)
      report(name, `This layer is ${layer.ecosystem}, and the index is ${index.ecosystem}.`);
  }
});
