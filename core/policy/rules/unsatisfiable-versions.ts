import { indexRule, type Rule } from "../rule";
import { textAt } from "../toml/tree";
import { isSatisfiable, parseSpecifiers } from "../versions";

/** A version range with no version in it. */
export const unsatisfiableVersions: Rule = indexRule("unsatisfiable-versions", "warning", (index, report) => {
  const text = textAt(index.policy, "allow_versions");
  const specifiers = text && parseSpecifiers(text.value);
  if (text && typeof specifiers === "object" && !isSatisfiable(specifiers))
    report(text, 'No version satisfies every clause, so every file is denied. A comma means "and".');
});
