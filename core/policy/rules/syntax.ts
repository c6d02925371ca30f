import type { Config } from "../config";
import type { Report, Rule } from "../rule";

/** Text that is not TOML 1.1. */
export const syntax: Rule = {
  name: "syntax",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const fault of config.faults) report(fault, fault.message);
  },
};
