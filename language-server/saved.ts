import { type Config, type Index, readConfig } from "../core/policy/config";
import { Judge } from "../core/policy/judge";
import { type Effect, whatIf } from "../core/policy/what-if";
import type { Decisions } from "./decisions";
import type { Documents, Policy } from "./documents";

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
