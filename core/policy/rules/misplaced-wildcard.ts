import { eachText, indexRule, type Rule } from "../rule";
import { PROTECTED_NAMES } from "../schema/policy";
import { GLOB } from "./glob-in-list";

/** A protected name with a wildcard anywhere but at its end. */
export const misplacedWildcard: Rule = indexRule("misplaced-wildcard", "warning", (index, report) => {
  eachText(index.policy, PROTECTED_NAMES, (text) => {
    if (GLOB.test(text.value.replace(/\*$/, "")))
      report(text, "Only a single `*` at the very end is a wildcard, so this protects nothing.");
  });
});
