import type { Config } from "../config";
import type { Report, Rule } from "../rule";
import { DISTRIBUTED_JOBS } from "../schema/root";
import { entriesAt, flagAt, tableAt, tablesAt, textAt } from "../toml/tree";

/** Certificate, log and job settings that do not fit together. */
export const invalidServer: Rule = {
  name: "invalid-server",
  severity: "error",
  check(config: Config, report: Report): void {
    const { root } = config;
    const [, second] = entriesAt(root, "tls", "acme");
    if (second) report(second, "Set only one of [tls] and [acme].");
    const log = tableAt(root, "log");
    const sink = textAt(log, "sink");
    if (sink?.value === "file" && !log?.entries.has("file")) report(sink, "This sink needs `file`.");
    const availability = tableAt(root, "availability");
    const isPrimary = textAt(tableAt(availability, "replication"), "role")?.value === "primary";
    const isMember =
      availability?.entries.has("member") && entriesAt(root, "writer_identity", "node_identity").length > 0;
    for (const schedule of tablesAt(tableAt(root, "jobs"), "schedule")) {
      const [job, name, source] = ["job", "repository", "source"].map((key) => textAt(schedule, key));
      if (job && DISTRIBUTED_JOBS.includes(job.value) && !(isPrimary && isMember))
        report(job, "This job runs only on a primary that is a member of a group.");
      const index = name && config.byName.get(name.value);
      if (!name || !index) continue;
      if (index.role !== "cached" || index.ecosystem !== "pypi" || flagAt(index.table, "offline"))
        report(name, "This must be a cached PyPI index that is not offline.");
      else if (
        source &&
        !tablesAt(index.table, "upstream").some((upstream) => textAt(upstream, "name")?.value === source.value)
      )
        report(source, "That index has no upstream of this name.");
    }
  },
};
