import { indexRule, type Rule } from "../rule";
import { entriesAt, listAt } from "../toml/tree";

/** An index with no role, or with keys of two roles that exclude each other. */
export const invalidRole: Rule = indexRule("invalid-role", "error", (index, report) => {
  const { table, role } = index;
  const hasUpstreams = Boolean(listAt(table, "upstream")?.items.length);
  if (
    !role &&
    !table.broken &&
    !entriesAt(table, "hosted", "upstream").some(({ value }) => value.kind !== "boolean" && value.kind !== "array") &&
    !table.entries.has("cached")
  ) {
    report(table, "This index needs a role: `layers`, an [[index.upstream]], or `hosted = true`.");
  }
  if (role === "virtual" && hasUpstreams)
    report(table.entries.get("layers") ?? table, "An index cannot have both `layers` and upstreams.");
  if (role !== "virtual")
    for (const entry of entriesAt(table, "write_target")) report(entry, "`write_target` needs `layers`.");
  if (hasUpstreams) return;
  for (const entry of entriesAt(table, "fallback", "protected", "pins")) {
    const { value } = entry;
    const empty =
      value.kind === "array" ? value.items.length === 0 : value.kind === "table" && value.entries.size === 0;
    if (!empty) report(entry, `\`${entry.key}\` needs an [[index.upstream]].`);
  }
});
