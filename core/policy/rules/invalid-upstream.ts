import { indexRule, type Rule } from "../rule";
import { entriesAt, tableAt, tablesAt, textAt, textsAt } from "../toml/tree";

/** An upstream whose address or credentials Peryx cannot use. */
export const invalidUpstream: Rule = indexRule("invalid-upstream", "error", (index, report) => {
  for (const [position, upstream] of tablesAt(index.table, "upstream").entries()) {
    const has = (...keys: string[]): boolean => keys.some((key) => upstream.entries.has(key));
    const url = textAt(upstream, "url");
    if (position === 0 && url && !URL.canParse(url.value)) report(url, "`url` must be a whole URL, with its scheme.");
    const certificate = entriesAt(upstream, "client_cert_file", "client_key_file");
    if (certificate[0] && !certificate[1])
      report(certificate[0], "`client_cert_file` and `client_key_file` go together.");
    const helper = tableAt(upstream, "credential_exec");
    if (
      helper &&
      url &&
      (position > 0 || URL.canParse(url.value)) &&
      !(/^https?:/i.test(url.value) && URL.canParse(url.value))
    )
      report(url, "With `credential_exec`, `url` must be an http or https URL.");
    const program = textsAt(helper, "argv")[0];
    if (program && !/^(?:\/|[A-Za-z]:[\\/])/.test(program.value))
      report(program, "The helper must be an absolute path.");
    for (const entry of helper ? upstream.entries.values() : []) {
      if (/^(?:username|password|token|credential_(?!exec))/.test(entry.key))
        report(entry, `\`${entry.key}\` cannot be used with \`credential_exec\`.`);
    }
    const [refresh] = entriesAt(upstream, "credential_refresh_secs");
    const rereadable = has("token", "token_file", "token_env")
      ? !has("token")
      : has("username") && has("password_file", "password_env");
    if (refresh && !rereadable)
      report(refresh, "Only a token, or a user's password, in a file or a variable can be refreshed.");
    if (!refresh)
      for (const entry of entriesAt(upstream, "credential_refresh_on_unauthorized", "credential_failure"))
        report(entry, `\`${entry.key}\` needs \`credential_refresh_secs\`.`);
  }
});
