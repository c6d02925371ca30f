import type { CodeLens } from "vscode-languageserver";
import type { Effect } from "../../core/policy/what-if";
import { plural } from "../../core/words";
import type { Decisions } from "../decisions";
import type { Policy } from "../documents";
import type { Saved } from "../saved";

function effectsInWords(effects: Effect[]): string {
  const [denied, allowed, unknown] = ["deny", "allow", "unknown"].map(
    (kind) => effects.filter(({ change }) => change === kind).length,
  ) as [number, number, number];
  if (effects.length === 0) return "Predicted: this edit changes no recorded request";
  return `Predicted: this edit would deny ${plural(denied, "request that was", "requests that were")} allowed, and allow ${allowed}${unknown ? ` (${unknown} unknown)` : ""}`;
}

export function lenses(policy: Policy, decisions: Decisions, saved: Saved, clickable: boolean): CodeLens[] {
  const { uri } = policy.document;
  return (decisions.log ? policy.config.indexes : [])
    .filter((index) => decisions.covers(index))
    .flatMap((index) => {
      const lens = (title: string, command: string): CodeLens => ({
        range: policy.range(index.policy ?? index.table),
        command: { title, command: clickable ? command : "", arguments: [{ uri, repository: index.name }] },
      });
      const { denials } = decisions.digest(index.name);
      const broken = policy.findings.some(({ severity }) => severity === "error");
      const effects = broken ? undefined : saved.effects(policy, index, decisions);
      const history = `Decision history: ${denials ? plural(denials, "denial") : "no denial retained"}${decisions.problem(index.name) ? " (not up to date)" : ""}`;
      return [
        lens(history, "docket.showHistory"),
        ...(effects ? [lens(effectsInWords(effects), "docket.showWhatIf")] : []),
      ];
    });
}
