import { indexRule, type Rule, repeats } from "../rule";
import { tablesAt, textAt } from "../toml/tree";

/** Two tokens or two webhooks of one index with one name. */
export const duplicateName: Rule = indexRule("duplicate-name", "error", (index, report) => {
  for (const [key, noun] of [
    ["access_token", "token"],
    ["webhook", "webhook"],
  ] as const) {
    repeats(
      tablesAt(index.table, key).map((table) => textAt(table, "name")),
      report,
      `Another ${noun} of this index has this name.`,
    );
  }
});
