import {
  type Connection,
  type Range as LspRange,
  type TextDocumentPositionParams,
  TextDocuments,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { type Config, LARGEST_CONFIG, readConfig } from "../core/policy/config";
import { type Finding, lint } from "../core/policy/lint";
import type { Range } from "../core/policy/toml/tree";
import { DEPENDENCY_FILE } from "./protocol";

/** One version of an open policy file. */
export class Policy {
  readonly config: Config;
  readonly version: number;
  private linted: Finding[] | undefined;

  constructor(readonly document: TextDocument) {
    this.config = readConfig(document.getText());
    this.version = document.version;
  }

  get findings(): Finding[] {
    this.linted ??= lint(this.config);
    return this.linted;
  }

  range({ start, end }: Range): LspRange {
    return { start: this.document.positionAt(start), end: this.document.positionAt(end) };
  }

  offsets({ start, end }: LspRange): Range {
    return { start: this.document.offsetAt(start), end: this.document.offsetAt(end) };
  }
}

/** The open files. Each is parsed once a version, and only when something asks. */
export class Documents {
  readonly open: TextDocuments<TextDocument> = new TextDocuments(TextDocument);
  private readonly policies = new Map<string, Policy>();

  constructor(connection: Connection) {
    this.open.onDidClose(({ document }) => this.policies.delete(document.uri));
    this.open.listen(connection);
  }

  policy(uri: string): Policy | undefined {
    const document = this.open.get(uri);
    if (!document || DEPENDENCY_FILE.test(uri) || document.getText().length > LARGEST_CONFIG) return undefined;
    const known = this.policies.get(uri);
    if (known?.document !== document || known.version !== document.version)
      this.policies.set(uri, new Policy(document));
    return this.policies.get(uri);
  }

  all(): Policy[] {
    return this.open.keys().flatMap((uri) => this.policy(uri) ?? []);
  }

  /** Wraps a feature that answers for a policy file. Any other file gets no answer. */
  in<Parameters extends { textDocument: { uri: string } }, Result>(
    feature: (policy: Policy, parameters: Parameters) => Result,
  ): (parameters: Parameters) => Result | null {
    return (parameters) => {
      const policy = this.policy(parameters.textDocument.uri);
      return policy ? feature(policy, parameters) : null;
    };
  }

  /** The same, for a place in one. */
  at<Parameters extends TextDocumentPositionParams, Result>(
    feature: (policy: Policy, offset: number, parameters: Parameters) => Result,
  ): (parameters: Parameters) => Result | null {
    return this.in((policy, parameters) => feature(policy, policy.document.offsetAt(parameters.position), parameters));
  }
}
