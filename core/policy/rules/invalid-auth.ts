import type { Config } from "../config";
import { type Report, type Rule, repeats } from "../rule";
import { entriesAt, integerAt, tableAt, tablesAt, textAt } from "../toml/tree";

const LDAP_MODES = new Map([
  [
    "direct-bind",
    [["dn_attribute"], ["username_attribute", "bind_dn", "bind_password", "bind_password_file", "bind_password_env"]],
  ],
  ["service-search", [["username_attribute", "bind_dn"], ["dn_attribute"]]],
]);

/** Sign-in settings that do not fit together. */
export const invalidAuth: Rule = {
  name: "invalid-auth",
  severity: "error",
  check(config: Config, report: Report): void {
    const auth = tableAt(config.root, "auth");
    if (!auth) return;
    const signs = entriesAt(auth, "signing_key", "signing_key_file").length > 0;
    for (const kind of ["ldap_provider", "oidc_provider", "trusted_publisher"]) {
      const tables = tablesAt(auth, kind);
      repeats(
        tables.map((table) => textAt(table, "id")),
        report,
        "This id is already in use.",
      );
      if (tables[0] && kind !== "ldap_provider" && !signs)
        report(tables[0], "This needs `signing_key` or `signing_key_file` under [auth].");
    }
    const life = integerAt(auth, "token_ttl_secs");
    const servesOci = !config.root.entries.has("index") || config.indexes.some(({ ecosystem }) => ecosystem === "oci");
    if (life && life.value > 0 && life.value < 60 && signs && servesOci)
      report(life, "With an OCI index, `token_ttl_secs` must be at least 60.");
    for (const provider of tablesAt(auth, "oidc_provider")) {
      const id = textAt(provider, "id");
      if (id?.value === "password") report(id, "Peryx keeps this id for local sign-in.");
    }
    for (const provider of tablesAt(auth, "ldap_provider")) {
      const mode = textAt(provider, "mode")?.value ?? "";
      const [needed = [], refused = []] = LDAP_MODES.get(mode) ?? [];
      for (const key of needed) if (!provider.entries.has(key)) report(provider, `"${mode}" needs \`${key}\`.`);
      for (const entry of entriesAt(provider, ...refused)) report(entry, `"${mode}" does not take \`${entry.key}\`.`);
    }
    for (const publisher of tablesAt(auth, "trusted_publisher")) {
      const name = textAt(publisher, "repository");
      const index = name && config.byName.get(name.value);
      if (
        name &&
        index &&
        (index.ecosystem !== "pypi" || (index.role !== "hosted" && !index.table.entries.has("write_target")))
      )
        report(name, "This must be a PyPI index that is hosted, or has a `write_target`.");
      if (publisher.entries.has("attestation_identity") && !auth.entries.has("sigstore_trusted_root"))
        report(publisher, "`attestation_identity` needs `sigstore_trusted_root` under [auth].");
    }
  },
};
