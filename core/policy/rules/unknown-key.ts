import type { Config } from "../config";
import { closest, type Report, type Rule, replaceWith } from "../rule";
import { POLICY } from "../schema/policy";
import { renamed } from "./renamed-key";

/** A key that Peryx does not know in this place. */
export const unknownKey: Rule = {
  name: "unknown-key",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const entry of config.unknown) {
      const fields = config.fields.get(entry.table) ?? {};
      if (renamed(entry, fields)) continue;
      const { key } = entry;
      const other = fields === POLICY.pypi ? "oci" : fields === POLICY.oci ? "pypi" : undefined;
      const home = Object.hasOwn(POLICY.pypi, key)
        ? "[index.policy]"
        : key === "policy"
          ? "an [[index]], as [index.policy]"
          : undefined;
      const guess = closest(
        key,
        Object.keys(fields).filter((name) => !entry.table.entries.has(name)),
      );
      const twin = !guess && closest(key, Object.keys(fields));
      if (other && Object.hasOwn(POLICY[other], key))
        report(entry, `\`${key}\` is only for an index whose ecosystem is "${other}".`);
      else if (home && !other) report(entry, `\`${key}\` belongs under ${home}.`);
      else if (guess) report(entry, `Unknown key \`${key}\`. Did you mean \`${guess}\`?`, replaceWith(entry, guess));
      else if (twin) report(entry, `Unknown key \`${key}\`. Did you mean \`${twin}\`? This table has one already.`);
      else report(entry, `Unknown key \`${key.slice(0, 60)}\`.`);
    }
  },
};
