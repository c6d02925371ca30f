import { normaliseName } from "../distributions";
import { indexRule, type Rule, replaceText } from "../rule";
import { tablesAt, textsAt } from "../toml/tree";

/** A token's glob that no normalised name can match. */
export const unnormalisedGlob: Rule = indexRule("unnormalised-glob", "warning", (index, report) => {
  if (index.ecosystem !== "pypi") return;
  for (const token of tablesAt(index.table, "access_token")) {
    for (const glob of textsAt(token, "resources")) {
      const normalised = normaliseName(glob.value);
      if (normalised !== glob.value)
        report(
          glob,
          "Project names are normalised and this glob is not, so it matches nothing.",
          replaceText(glob, normalised),
        );
    }
  }
});
