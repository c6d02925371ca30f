import type { Config, Index } from "../config";
import type { Report, Rule } from "../rule";
import { textsAt } from "../toml/tree";

/** A virtual index that is, in the end, its own layer. */
export const layerCycle: Rule = {
  name: "layer-cycle",
  severity: "error",
  check(config: Config, report: Report): void {
    const finished = new Map<Index, boolean>();
    for (const start of config.indexes) {
      const path = finished.has(start) ? [] : [{ index: start, layers: textsAt(start.table, "layers") }];
      for (let top = path.at(-1); top; top = path.at(-1)) {
        const reference = top.layers.pop();
        finished.set(top.index, !reference);
        const layer = reference && config.byName.get(reference.value);
        if (!reference) path.pop();
        else if (layer && !finished.has(layer)) path.push({ index: layer, layers: textsAt(layer.table, "layers") });
        else if (layer && !finished.get(layer)) report(reference, `This layer leads back to "${top.index.name}".`);
      }
    }
  },
};
