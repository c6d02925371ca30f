import { indexRule, type Rule } from "../rule";
import { TAG_LISTS } from "../schema/policy";
import { entriesAt, textsAt } from "../toml/tree";

/** A tag rule in a policy that lets no wheel through. */
export const tagsWithoutWheels: Rule = indexRule("tags-without-wheels", "warning", (index, report) => {
  const [allowed = [], blocked = []] = ["allow_package_types", "block_package_types"].map((key) =>
    textsAt(index.policy, key).map(({ value }) => value),
  );
  if (!blocked.includes("wheel") && (allowed.length === 0 || allowed.includes("wheel"))) return;
  for (const entry of entriesAt(index.policy, ...TAG_LISTS))
    if (textsAt(index.policy, entry.key).length)
      report(entry, "This policy denies every wheel, so a tag rule does nothing.");
});
