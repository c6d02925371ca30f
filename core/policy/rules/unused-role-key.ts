import { indexRule, type Rule, removeEntry } from "../rule";
import { entriesAt, flagAt } from "../toml/tree";

const OWNERS = new Map([
  ["hosted", "hosted"],
  ["volatile", "hosted"],
  ["offline", "cached"],
  ["prefetch", "cached"],
  ["upstream_concurrency", "cached"],
]);

/** A key of another role than the one that the index has. */
export const unusedRoleKey: Rule = indexRule("unused-role-key", "warning", (index, report, config) => {
  const { table, role } = index;
  for (const entry of role ? entriesAt(table, ...OWNERS.keys()) : []) {
    const owner = OWNERS.get(entry.key);
    if (owner !== role && (entry.key !== "hosted" || flagAt(table, "hosted")))
      report(
        entry,
        `This index is ${role}, so \`${entry.key}\` does nothing. It is for a ${owner} one.`,
        removeEntry(config, entry),
      );
  }
});
