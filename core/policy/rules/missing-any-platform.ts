import { indexRule, type Rule, replaceWith } from "../rule";
import { entriesAt, textsAt } from "../toml/tree";

/** A platform list that hides pure-Python wheels. */
export const missingAnyPlatform: Rule = indexRule("missing-any-platform", "warning", (index, report) => {
  const tags = textsAt(index.policy, "allow_wheel_platforms");
  const [entry] = entriesAt(index.policy, "allow_wheel_platforms");
  if (!entry || !tags[0] || tags.some(({ value }) => value === "any")) return;
  report(
    entry,
    'Without "any", this hides every pure-Python wheel.',
    replaceWith({ start: tags[0].start, end: tags[0].start }, '"any", ', 'Add "any"'),
  );
});
