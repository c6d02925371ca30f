import type { Config } from "../config";
import { closest, type Report, type Rule, replaceText } from "../rule";

const BUILT_IN = ["pypi", "hosted", "root-pypi", "dockerhub", "images", "root-oci"];

/** A name that no index has. */
export const unknownIndex: Rule = {
  name: "unknown-index",
  severity: "error",
  check(config: Config, report: Report): void {
    const known = config.root.entries.has("index") ? [...config.byName.keys()] : BUILT_IN;
    const byRoute = new Map(config.indexes.map(({ route, name }) => [route, name]));
    for (const reference of config.references) {
      const { value } = reference;
      if (config.byName.has(value) || (known === BUILT_IN && known.includes(value))) continue;
      const guess = byRoute.get(value) ?? closest(value, known);
      const advice = byRoute.has(value)
        ? ` That is a route, and its index's name is "${guess}".`
        : guess
          ? ` Did you mean "${guess}"?`
          : "";
      report(reference, `No index has this name.${advice}`, guess ? replaceText(reference, guess) : undefined);
    }
  },
};
