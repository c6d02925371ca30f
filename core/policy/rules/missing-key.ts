import type { Config } from "../config";
import type { Report, Rule } from "../rule";
import type { Fields } from "../schema/types";

const needed = new WeakMap<Fields, string[]>();

/** A table without a key that it must have. */
export const missingKey: Rule = {
  name: "missing-key",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const [table, fields] of config.fields) {
      if (table.broken) continue;
      if (!needed.has(fields))
        needed.set(
          fields,
          Object.keys(fields).filter((key) => fields[key]?.required),
        );
      for (const key of needed.get(fields) ?? [])
        if (!table.entries.has(key)) report(table, `This table needs \`${key}\`.`);
    }
  },
};
