import { indexRule, type Rule } from "../rule";
import { listAt, textsAt } from "../toml/tree";

/** Both kinds of file blocked. */
export const allTypesBlocked: Rule = indexRule("all-types-blocked", "warning", (index, report) => {
  const blocked = textsAt(index.policy, "block_package_types").map(({ value }) => value);
  const list = listAt(index.policy, "block_package_types");
  if (list && blocked.includes("wheel") && blocked.includes("sdist"))
    report(list, "With wheels and sdists both blocked, nothing that pip installs is left.");
});
