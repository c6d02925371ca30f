import { join } from "node:path";
import * as vscode from "vscode";
import { type DocumentSelector, LanguageClient, ResponseError, TransportKind } from "vscode-languageclient/node";
import type { Query } from "../../core/decisions/record";
import { messageOf } from "../../core/errors";
import { docketHome } from "../../core/home";
import type { Methods, StartOptions } from "../../language-server/protocol";
import { setting } from "../settings";
import { connectToPeryx, disconnect, importDecisions, why } from "./commands";
import { PeryxConnection } from "./connection";
import { closeHistory, showHistory } from "./history";

const DEPENDENCY_FILES = ["**/requirements*.{txt,in}", "**/pyproject.toml"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

/** The running language server, and the commands that need it. This is a bundle of its own, loaded on first use. */
export class PolicyClient {
  readonly commands = {
    connectPeryx: (): Promise<void> => connectToPeryx(this),
    disconnectPeryx: (): Promise<void> => disconnect(this),
    importDecisions: (file?: unknown): Promise<void> =>
      importDecisions(this, file instanceof vscode.Uri ? file : undefined),
    why: (): Promise<void> => why(this),
    showHistory: (target?: { repository?: string }): void => showHistory(this, { repository: target?.repository }),
    showWhatIf: (target: { uri: string; repository: string }): void => showHistory(this, target),
  };

  private constructor(
    readonly context: vscode.ExtensionContext,
    readonly peryx: PeryxConnection,
    private readonly client: LanguageClient,
  ) {}

  static async start(context: vscode.ExtensionContext, policyFiles: vscode.DocumentFilter[]): Promise<PolicyClient> {
    const peryx = new PeryxConnection(context.secrets);
    await peryx.source();
    // Asked for again when the server restarts, by when the connection may be another.
    const initializationOptions = (): StartOptions => ({
      docket: true,
      storage: join(docketHome(), "decisions"),
      capacity: setting("policy.retainedDecisions"),
      source: peryx.lastSource,
    });
    const server = { module: context.asAbsolutePath("dist/language-server.js"), transport: TransportKind.ipc };
    const client = new LanguageClient("docket.policy", "Docket Policy", server, {
      documentSelector: [...policyFiles, ...DEPENDENCY_FILES] as DocumentSelector,
      initializationOptions,
    });
    client.onRequest("docket/fetch", (query: Query) =>
      peryx.fetch(query).catch((error) => new ResponseError(1, messageOf(error))),
    );
    await client.start();
    return new PolicyClient(context, peryx, client);
  }

  request<Method extends keyof Methods>(method: Method, parameters: Methods[Method][0]): Promise<Methods[Method][1]> {
    return this.client.sendRequest(method, parameters);
  }

  stop(): Promise<void> {
    closeHistory();
    return this.client.dispose();
  }
}
