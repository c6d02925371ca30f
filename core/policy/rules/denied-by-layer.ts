import { type Config, type Index, nameIn } from "../config";
import { Judge } from "../judge";
import { eachText, type Report, type Rule } from "../rule";
import { ALLOW_NAMES } from "../schema/policy";
import { textAt } from "../toml/tree";

/** A name that a virtual index allows and one of its layers denies. */
export const deniedByLayer: Rule = {
  name: "denied-by-layer",
  severity: "warning",
  check(config: Config, report: Report): void {
    const judges = new Map<Index, Judge>();
    const judgeOf = (index: Index): Judge =>
      judges.get(index) ?? (judges.set(index, new Judge(index)).get(index) as Judge);
    for (const index of config.indexes) {
      if (index.layers.length === 0) continue;
      eachText(index.policy, ALLOW_NAMES, (text) => {
        const name = nameIn(index, text.value);
        const asksCache =
          textAt(index.policy, "fallback_mode")?.value !== "no-fallback" && !judgeOf(index).name("cached", name);
        const layer = index.layers.find(
          (each) => each.policy && (asksCache || each.reachesHosted) && judgeOf(each).name("serve", name),
        );
        if (layer) report(text, `The layer "${layer.name}" denies this name, so allowing it here does not serve it.`);
      });
    }
  },
};
