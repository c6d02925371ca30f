import type { Config } from "../config";
import type { Report, Rule } from "../rule";
import { PROTECTED_NAMES } from "../schema/policy";
import { entriesAt, textAt, textsAt } from "../toml/tree";

/** Names protected on a cached layer, which a virtual index then refuses even when they were uploaded. */
export const protectedOwnUploads: Rule = {
  name: "protected-own-uploads",
  severity: "info",
  check({ indexes }: Config, report: Report): void {
    const asking = indexes.filter(
      (index) =>
        index.reachesHosted &&
        textAt(index.policy, "fallback_mode")?.value !== "no-fallback" &&
        !entriesAt(index.policy, ...PROTECTED_NAMES).length,
    );
    for (const layer of new Set(asking.flatMap(({ layers }) => layers.filter(({ role }) => role === "cached"))))
      for (const entry of entriesAt(layer.policy, ...PROTECTED_NAMES))
        if (textsAt(layer.policy, entry.key).length)
          report(
            entry,
            "A virtual index over this one refuses your own uploads of these names too. Protect them on the virtual index as well.",
          );
  },
};
