import { indexRule, type Rule } from "../rule";
import { entriesAt, integerAt } from "../toml/tree";

/** A release delay that holds back the team's own uploads too. */
export const delayedOwnUploads: Rule = indexRule("delayed-own-uploads", "info", (index, report) => {
  if (!index.reachesHosted || !integerAt(index.policy, "min_release_age_secs")?.value) return;
  for (const entry of entriesAt(index.policy, "min_release_age_secs"))
    report(entry, "This also delays your own uploads. To delay only public releases, put it on the cached index.");
});
