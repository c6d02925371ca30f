import type { Config } from "../config";
import type { Report, Rule } from "../rule";
import { entriesAt, textAt } from "../toml/tree";

const SECRETS = ["secret", "password", "token", "signing_key", "client_secret", "bind_password"];

/** A secret that is missing, or given in two forms. */
export const invalidSecret: Rule = {
  name: "invalid-secret",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const [table, fields] of config.fields) {
      for (const name of SECRETS) {
        if (!fields[name]?.secret) continue;
        const forms = [name, `${name}_file`, `${name}_env`].filter((key) => key in fields);
        const given = entriesAt(table, ...forms);
        const choice = forms.map((key) => `\`${key}\``).join(" or ");
        const needed =
          name === "secret" ||
          "role" in fields ||
          (name === "bind_password" && textAt(table, "mode")?.value === "service-search");
        if (given[1]) report(given[1], `Set only one of ${choice}.`);
        else if (needed && !given[0] && !table.broken) report(table, `This table needs ${choice}.`);
      }
    }
  },
};
