import { indexRule, type Rule } from "../rule";
import { entriesAt } from "../toml/tree";

/** `fallback_mode` on an index with no layers. */
export const unusedFallbackMode: Rule = indexRule("unused-fallback-mode", "warning", (index, report) => {
  if (!index.role || index.role === "virtual") return;
  for (const entry of entriesAt(index.policy, "fallback_mode"))
    report(entry, `Only a virtual index has layers to choose between. On this ${index.role} one, it does nothing.`);
});
