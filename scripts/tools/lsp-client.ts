import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import {
  createMessageConnection,
  type Diagnostic,
  type InitializeResult,
  type MessageConnection,
  type Position,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";

/** Talks to any language server over its standard streams, as an editor would. */
export class LspClient {
  readonly child: ChildProcess;
  readonly connection: MessageConnection;
  private readonly waiting = new Map<string, (diagnostics: Diagnostic[]) => void>();
  /** Whether the server takes an edit as a range, rather than as the whole text. */
  incremental = false;
  private version = 0;

  constructor(command: string, args: string[], options: SpawnOptions = {}, configuration: unknown = null) {
    this.child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"], ...options });
    this.connection = createMessageConnection(
      new StreamMessageReader(this.child.stdout as Readable),
      new StreamMessageWriter(this.child.stdin as Writable),
    );
    this.connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) =>
      this.waiting.get(uri)?.(diagnostics),
    );
    this.connection.onRequest((method, parameters) =>
      method === "workspace/configuration" ? (parameters as { items: unknown[] }).items.map(() => configuration) : null,
    );
    this.connection.listen();
  }

  async initialise(more: object = {}): Promise<this> {
    const { capabilities } = await this.connection.sendRequest<InitializeResult>("initialize", {
      processId: null,
      rootUri: null,
      capabilities: { textDocument: { publishDiagnostics: {} } },
      ...more,
    });
    const sync = capabilities.textDocumentSync;
    this.incremental = (typeof sync === "object" ? sync.change : sync) === 2;
    await this.connection.sendNotification("initialized", {});
    return this;
  }

  /** The next diagnostics for a file that `accept` is content with. */
  diagnostics(uri: string, accept: (diagnostics: Diagnostic[]) => boolean = () => true): Promise<Diagnostic[]> {
    return new Promise((resolve) =>
      this.waiting.set(uri, (diagnostics) => accept(diagnostics) && resolve(diagnostics)),
    );
  }

  open(uri: string, text: string): Promise<void> {
    return this.connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, text, languageId: "toml", version: ++this.version },
    });
  }

  change(uri: string, text: string, range?: { start: Position; end: Position }): Promise<void> {
    return this.connection.sendNotification("textDocument/didChange", {
      textDocument: { uri, version: ++this.version },
      contentChanges: [{ text, range }],
    });
  }

  ask<Result>(feature: string, uri: string, more: object = {}): Promise<Result> {
    return this.connection.sendRequest(`textDocument/${feature}`, { textDocument: { uri }, ...more });
  }

  stop(): void {
    this.connection.dispose();
    this.child.kill("SIGKILL");
  }
}
