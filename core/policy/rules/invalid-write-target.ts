import { indexRule, type Rule } from "../rule";
import { textAt } from "../toml/tree";

/** Uploads sent to an index that cannot hold them. */
export const invalidWriteTarget: Rule = indexRule("invalid-write-target", "error", (index, report, config) => {
  const name = textAt(index.table, "write_target");
  const role = name && config.byName.get(name.value)?.role;
  if (name && role && role !== "hosted")
    report(name, `A write target must be a hosted index, and this one is ${role}.`);
});
