import { indexRule, type Rule, repeats } from "../rule";
import { type Range, tableAt, tablesAt, textAt, textsAt } from "../toml/tree";

/** What `peryx config check` passes and `peryx serve` refuses. */
export const refusedAtStart: Rule = indexRule("refused-at-start", "error", (index, report) => {
  if (index.role !== "cached") return;
  const refuse = (where: Range, problem: string): void =>
    report(where, `${problem} \`peryx config check\` misses this, and the server will not start.`);
  const upstreams = tablesAt(index.table, "upstream");
  const names = upstreams.map((upstream) => textAt(upstream, "name"));
  repeats(names, refuse, "Another upstream of this index has this name.");
  for (const name of [...names, ...textsAt(index.table, "protected")])
    if (name?.value === "") refuse(name, "A name must not be empty.");
  for (const [position, upstream] of upstreams.entries()) {
    for (const url of [position ? textAt(upstream, "url") : undefined, textAt(upstream, "artifact_url")])
      if (url && !URL.canParse(url.value)) refuse(url, "This must be a whole URL, with its scheme.");
  }
  for (const pin of tableAt(index.table, "pins")?.entries.values() ?? []) {
    const { value } = pin;
    if (!pin.key) refuse(pin, "A name must not be empty.");
    if (value.kind === "string" && !names.some((name) => name?.value === value.value))
      refuse(value, "This index has no upstream of this name.");
  }
});
