import { indexRule, type Rule } from "../rule";
import { PROTECTED_NAMES } from "../schema/policy";
import { entriesAt, textsAt } from "../toml/tree";

/** Protected names where no upstream is ever asked. */
export const unusedProtection: Rule = indexRule("unused-protection", "warning", (index, report) => {
  if (!index.role || index.reachesCache || index.layers.length < textsAt(index.table, "layers").length) return;
  for (const entry of entriesAt(index.policy, ...PROTECTED_NAMES)) {
    if (textsAt(index.policy, entry.key).length)
      report(
        entry,
        "This index never asks an upstream, so this protects nothing. Put it on the virtual or cached index that does.",
      );
  }
});
