import { indexRule, type Rule, removeEntry } from "../rule";
import { entriesAt, integerAt } from "../toml/tree";

const TWINS = [
  ["max_artifact_size_bytes", "max_file_size_bytes"],
  ["max_resource_size_bytes", "max_project_size_bytes"],
  ["max_resources", "max_projects"],
] as const;

/** Two keys for one limit, of which only the smaller counts. */
export const twinLimitsDiffer: Rule = indexRule("twin-limits-differ", "warning", (index, report, config) => {
  for (const twins of TWINS) {
    const [first, second] = twins.map((key) => integerAt(index.policy, key)?.value);
    if (first === undefined || second === undefined || first === second) continue;
    const [larger, smaller] = first > second ? twins : [twins[1], twins[0]];
    for (const entry of entriesAt(index.policy, larger))
      report(
        entry,
        `\`${smaller}\` is the same limit and is smaller, so this one does nothing.`,
        removeEntry(config, entry),
      );
  }
});
