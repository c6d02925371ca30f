import type { Config } from "../config";
import { type Report, type Rule, repeats } from "../rule";
import { textAt } from "../toml/tree";

/** Two indexes with one name or one route. */
export const duplicateIndex: Rule = {
  name: "duplicate-index",
  severity: "error",
  check(config: Config, report: Report): void {
    repeats(
      config.indexes.map(({ table }) => textAt(table, "name")),
      report,
      "Another index has this name.",
    );
    const routed = config.indexes.filter(
      (index) => index.table.entries.has("route") || config.byName.get(index.name) === index,
    );
    repeats(
      routed.map(({ table }) => textAt(table, "route") ?? textAt(table, "name")),
      report,
      "Another index is served under this route.",
    );
  },
};
