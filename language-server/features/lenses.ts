import type { CodeLens } from "vscode-languageserver";
import { type Config, type Index, readConfig } from "../../core/policy/config";
import { Judge } from "../../core/policy/judge";
import { type Effect, whatIf } from "../../core/policy/what-if";
import { plural } from "../../core/words";
import type { Decisions } from "../decisions";
import type { Documents, Policy } from "../documents";

const policyText = ({ text }: Config, { policy }: Index): string =>
  [...(policy?.entries.values() ?? [])].map(({ start, value }) => text.slice(start, value.end)).join("\n");

/** Each file as it was when opened or last saved, which is what an edit is measured against. */
export class Saved {
  private readonly versions = new Map<string, { text: string; config?: Config }>();

  constructor(documents: Documents, onSave: () => void) {
    documents.open.onDidOpen(({ document }) => this.versions.set(document.uri, { text: document.getText() }));
    documents.open.onDidSave(({ document }) => {
      this.versions.set(document.uri, { text: document.getText() });
      onSave();
    });
    documents.open.onDidClose(({ document }) => this.versions.delete(document.uri));
  }

  /** Nothing if the index's policy is as saved, or too broken to mean anything yet. */
  effects({ document, config }: Policy, index: Index, decisions: Decisions): Effect[] | undefined {
    const version = this.versions.get(document.uri);
    if (!version || version.text === config.text || config.faults.length || index.ecosystem !== "pypi")
      return undefined;
    version.config ??= readConfig(version.text);
    const before = version.config.byName.get(index.name);
    if (!before || policyText(version.config, before) === policyText(config, index)) return undefined;
    void decisions.wantAllows(index.name, undefined, false);
    return whatIf(decisions.digest(index.name).requests, new Judge(before), new Judge(index));
  }
}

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
