import { createRequire } from "node:module";
import * as vscode from "vscode";
import { messageOf } from "../../core/errors";
import { DEPENDENCY_FILE } from "../../language-server/protocol";
import { showError } from "../notices";
import { setting } from "../settings";
import type { PolicyClient } from "./client";
import { SECRET } from "./connection";

function policyFiles(): vscode.DocumentFilter[] {
  const globs = ["peryx.toml", "*.peryx.toml", ...setting<string[]>("policy.files")].map((glob) =>
    /^(?:\*\*|\/)/.test(glob) ? glob : `**/${glob}`,
  );
  return ["file", "untitled", "vscode-vfs"].flatMap((scheme) => [
    { scheme, language: "peryx" },
    ...globs.map((pattern) => ({ scheme, pattern })),
  ]);
}

/** Loads and starts the language server only once a file or a command needs it. */
export function policyLauncher(context: vscode.ExtensionContext): () => Promise<PolicyClient> {
  let running: Promise<PolicyClient> | undefined;
  const client = (): Promise<PolicyClient> => {
    const { PolicyClient } = createRequire(__filename)("./extension-policy.js") as typeof import("./client");
    running ??= PolicyClient.start(context, policyFiles()).catch((error) => {
      running = undefined;
      throw error;
    });
    return running;
  };
  const stop = async (): Promise<void> => {
    const stopping = running;
    running = undefined;
    // A busy server times out, and is then killed.
    await stopping?.then((started) => started.stop()).catch(() => undefined);
  };

  async function consider(document: vscode.TextDocument): Promise<void> {
    const isPolicy = vscode.languages.match(policyFiles(), document) > 0;
    // A file that only the setting names gets Docket's highlighting, unless another extension already gives it some.
    if (isPolicy && document.languageId === "plaintext")
      await vscode.languages.setTextDocumentLanguage(document, "peryx");
    if (isPolicy || (DEPENDENCY_FILE.test(document.uri.path) && (await context.secrets.get(SECRET)))) await client();
  }
  const look = (document: vscode.TextDocument): void =>
    void consider(document).catch((error) =>
      showError(`The policy language server did not start: ${messageOf(error)}`),
    );

  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(look),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (!change.affectsConfiguration("docket.policy")) return;
      await stop();
      vscode.workspace.textDocuments.forEach(look);
    }),
    { dispose: () => void stop() },
  );
  vscode.workspace.textDocuments.forEach(look);
  return client;
}
