import type { Index } from "../config";
import { indexRule, type Rule } from "../rule";
import { PROTECTED_NAMES } from "../schema/policy";
import { entriesAt, textsAt } from "../toml/tree";

/** Hosted and public projects merged with nothing to keep them apart. */
export const dependencyConfusion: Rule = indexRule("dependency-confusion", "info", (index, report) => {
  if (index.ecosystem !== "pypi" || !index.layers.some(({ role }) => role === "hosted")) return;
  const guards = ({ policy }: Index): boolean => PROTECTED_NAMES.some((key) => textsAt(policy, key).length);
  const open = index.layers.some((layer) => layer.reachesCache && !guards(layer));
  if (!open || guards(index) || index.policy?.entries.has("fallback_mode")) return;
  for (const entry of entriesAt(index.table, "layers"))
    report(
      entry,
      'A higher public version of a private project would be served. Set `fallback_mode = "private-first"` or `protected_names`.',
    );
});
