import { beneath } from "../config";
import { indexRule, type Rule, replaceWith } from "../rule";
import { listAt, textAt } from "../toml/tree";

/** Uploads that land where the route does not read. */
export const writeTargetNotALayer: Rule = indexRule("write-target-not-a-layer", "warning", (index, report, config) => {
  const name = textAt(index.table, "write_target");
  const target = name && config.byName.get(name.value);
  const list = listAt(index.table, "layers");
  if (!name || !list || target?.role !== "hosted" || index.layers.includes(target)) return;
  const add = replaceWith(
    { start: list.start + 1, end: list.start + 1 },
    `${JSON.stringify(name.value)}, `,
    "Add it to layers",
  );
  if (!beneath(index).has(target))
    report(name, "This is not one of the layers, so what is uploaded here cannot be installed from here.", add);
});
