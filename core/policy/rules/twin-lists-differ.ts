import { nameIn } from "../config";
import { indexRule, type Rule } from "../rule";
import { ALLOW_NAMES } from "../schema/policy";
import { listAt, textsAt } from "../toml/tree";

/** A name in only one of two allow lists that it must both pass. */
export const twinListsDiffer: Rule = indexRule("twin-lists-differ", "warning", (index, report) => {
  if (!ALLOW_NAMES.every((key) => listAt(index.policy, key)?.items.length)) return;
  for (const [key, twin] of [ALLOW_NAMES, ALLOW_NAMES.toReversed()] as [string, string][]) {
    const others = new Set(textsAt(index.policy, twin).map(({ value }) => nameIn(index, value)));
    for (const text of textsAt(index.policy, key))
      if (!others.has(nameIn(index, text.value)))
        report(text, `A name must pass both allow lists, and this one is not in \`${twin}\`.`);
  }
});
