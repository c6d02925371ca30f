import type { Config } from "../config";
import { type Report, type Rule, replaceWith } from "../rule";
import type { Fields } from "../schema/types";
import type { Entry } from "../toml/tree";

const SUCCESSORS = new Map([
  ["cached", "upstream"],
  ["upload", "write_target"],
  ["upload_token", "access_token"],
  ["projects", "resources"],
]);

export function renamed({ key }: Entry, fields: Fields): string | undefined {
  const successor = SUCCESSORS.get(key);
  return successor && successor in fields ? successor : undefined;
}

/** A key of an earlier Peryx. */
export const renamedKey: Rule = {
  name: "renamed-key",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const entry of config.unknown) {
      const successor = renamed(entry, config.fields.get(entry.table) ?? {});
      if (!successor) continue;
      const written = config.text.slice(entry.value.start, entry.value.end);
      const rewritten = {
        cached: `upstream = [{ name = "upstream", url = ${written} }]`,
        upload_token: `access_token = [{ name = "uploader", secret = ${written}, actions = ["write", "delete"] }]`,
      }[entry.key];
      const title = `Use ${successor}`;
      const fix = rewritten
        ? entry.value.kind === "string" && replaceWith({ start: entry.start, end: entry.value.end }, rewritten, title)
        : replaceWith(entry, successor, title);
      report(
        entry,
        `Peryx has replaced \`${entry.key}\` with \`${successor}\`.`,
        (!entry.table.entries.has(successor) && fix) || undefined,
      );
    }
  },
};
