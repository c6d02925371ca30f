import type { Config } from "../config";
import { type Report, type Rule, replaceText } from "../rule";
import { isIndexName } from "../schema/index-table";
import { textAt } from "../toml/tree";

const RESERVED = ["_", "admin", "api-docs", "browse", "favicon.svg", "login", "metrics", "pkg", "search", "stats"];
const ROUTE = /^(?:(?!\.\.?(?:\/|$))[\w.~-]+(?:\/(?!$)|$))+$/;

/** A route that is malformed, or that Peryx keeps for itself. */
export const invalidRoute: Rule = {
  name: "invalid-route",
  severity: "error",
  check(config: Config, report: Report): void {
    const reserved = new Set([
      ...RESERVED,
      ...config.indexes.map(({ ecosystem }) => (ecosystem === "oci" ? "v2" : "upload")),
    ]);
    for (const { table, route } of config.indexes) {
      const own = textAt(table, "route");
      const where = table.entries.has("route") ? own : textAt(table, "name");
      const advice = own ? "" : " The name is the route, unless `route` is set.";
      const first = route.split("/", 1)[0] as string;
      if (!where || (!own && !isIndexName(route))) continue;
      const trimmed = route.replace(/^\/+|\/+$/g, "");
      if (reserved.has(first)) report(where, `Peryx keeps /${first} for itself.${advice}`);
      else if (!ROUTE.test(route))
        report(
          where,
          `A route is segments of letters, digits and . _ ~ -, joined by single slashes.${advice}`,
          ROUTE.test(trimmed) ? replaceText(where, trimmed) : undefined,
        );
    }
  },
};
