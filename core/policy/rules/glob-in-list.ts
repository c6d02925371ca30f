import { eachText, indexRule, type Rule, removeEntry } from "../rule";
import { ALLOW_NAMES, BLOCK_NAMES, TAG_LISTS } from "../schema/policy";
import { listAt, type Range, tableAt } from "../toml/tree";

export const GLOB = /[*?]|\[[^\]]*\].|\[\w-\w\]/;
const LISTS = [...ALLOW_NAMES, ...BLOCK_NAMES, ...TAG_LISTS];

/** A wildcard where Peryx compares exact text. */
export const globInList: Rule = indexRule("glob-in-list", "warning", (index, report, config) => {
  const look = (text: Range & { value: string }, key: string): void => {
    if (!GLOB.test(text.value)) return;
    const alone =
      text.value === "*" &&
      key.startsWith("allow_") &&
      listAt(index.policy, key)?.items.length === 1 &&
      index.policy?.entries.get(key);
    if (alone)
      report(
        text,
        `\`${key}\` has no wildcards, so this denies everything. With no list, everything is allowed.`,
        removeEntry(config, alone),
      );
    else report(text, `\`${key}\` has no wildcards, so this matches nothing.`);
  };
  eachText(index.policy, LISTS, look);
  eachText(index.table, ["protected"], look);
  for (const pin of tableAt(index.table, "pins")?.entries.values() ?? []) look({ ...pin, value: pin.key }, "pins");
});
