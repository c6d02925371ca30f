import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ClientCapabilities,
  CodeActionKind,
  type Connection,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from "vscode-languageserver";
import { decisionsAt, type FetchPage, TOKEN_USER } from "../core/decisions/client";
import { messageOf } from "../core/errors";
import { version } from "../package.json";
import { Decisions, logName } from "./decisions";
import { Documents } from "./documents";
import { completions } from "./features/completion";
import { dependencyHover } from "./features/dependencies";
import { diagnostics, OVERSIZED, quickFixes, ruleLinks } from "./features/diagnostics";
import { hover } from "./features/hover";
import { definition, prepareRename, references, rename } from "./features/index-names";
import { lenses } from "./features/lenses";
import { outline } from "./features/outline";
import { countHints } from "./features/recorded";
import { answerRequests } from "./features/requests";
import { unitHints } from "./features/units";
import { DEPENDENCY_FILE, type StartOptions } from "./protocol";
import { Saved } from "./saved";
import { warmUp } from "./warm-up";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: ['"', "[", "."] },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  codeLensProvider: {},
  renameProvider: { prepareProvider: true },
  hoverProvider: true,
  inlayHintProvider: true,
  documentSymbolProvider: true,
  definitionProvider: true,
  referencesProvider: true,
};

/** `root` is the folder that Docket is installed in. */
export function serve(connection: Connection, root: string, env: NodeJS.ProcessEnv): void {
  const links = ruleLinks(join(root, "docs", "rules.md"));
  const documents = new Documents(connection);
  const waiting = new Set<string>();
  let client: ClientCapabilities = {};
  let options: StartOptions = {};
  let decisions: Decisions;
  let warm = false;

  const refresh = (): void => {
    if (client.workspace?.inlayHint?.refreshSupport)
      connection.sendRequest("workspace/inlayHint/refresh").catch(() => undefined);
    if (client.workspace?.codeLens?.refreshSupport)
      connection.sendRequest("workspace/codeLens/refresh").catch(() => undefined);
  };
  const saved = new Saved(documents, refresh);
  const direct: FetchPage = async (query) =>
    decisionsAt(env.PERYX_URL ?? "", { user: env.PERYX_USER || TOKEN_USER, secret: env.PERYX_TOKEN ?? "" })(query);

  connection.onInitialize(({ capabilities, initializationOptions }) => {
    client = capabilities;
    options = initializationOptions ?? {};
    decisions = new Decisions(
      options,
      options.docket ? (query) => connection.sendRequest("docket/fetch", query) : direct,
      () => documents.all().flatMap(({ config }) => config.indexes),
      refresh,
    );
    return { capabilities: CAPABILITIES, serverInfo: { name: "docket", version } };
  });

  connection.onInitialized(() => {
    const source = options.docket
      ? (options.source ?? null)
      : env.PERYX_URL && env.PERYX_TOKEN
        ? { origin: env.PERYX_URL, routes: [], anyRoute: true }
        : null;
    if (source || (options.storage && existsSync(join(options.storage, logName(null)))))
      decisions.connect(source).catch((error) => connection.console.error(messageOf(error)));
  });

  documents.open.onDidOpen(({ document }) => {
    void decisions.poll();
    if (!warm && !DEPENDENCY_FILE.test(document.uri)) {
      warm = true;
      void sleep(20).then(() => warmUp(document.getText()));
    }
  });
  documents.open.onDidClose(({ document: { uri } }) => connection.sendDiagnostics({ uri, diagnostics: [] }));
  // No timer: edits that have already arrived are taken together, and a lone one is answered at once.
  documents.open.onDidChangeContent(({ document: { uri } }) => {
    if (waiting.has(uri) || DEPENDENCY_FILE.test(uri)) return;
    waiting.add(uri);
    setImmediate(() => {
      waiting.delete(uri);
      const [document, policy] = [documents.open.get(uri), documents.policy(uri)];
      if (document)
        void connection.sendDiagnostics({
          uri,
          version: document.version,
          diagnostics: policy ? diagnostics(policy, links) : [OVERSIZED],
        });
    });
  });

  connection.onHover((parameters) => {
    const document = documents.open.get(parameters.textDocument.uri);
    if (document && DEPENDENCY_FILE.test(document.uri))
      return dependencyHover(document, parameters.position, decisions);
    return documents.at((policy, offset) => hover(policy, offset, decisions))(parameters);
  });
  connection.onCompletion(
    documents.at((policy, offset) =>
      completions(policy, offset, client.textDocument?.completion?.completionItem?.snippetSupport ?? false),
    ),
  );
  connection.onDefinition(documents.at(definition));
  connection.onReferences(
    documents.at((policy, offset, { context }) => references(policy, offset, context.includeDeclaration)),
  );
  connection.onPrepareRename(documents.at(prepareRename));
  connection.onRenameRequest(documents.at((policy, offset, { newName }) => rename(policy, offset, newName)));
  connection.onCodeAction(documents.in((policy, { range }) => quickFixes(policy, range, links)));
  connection.onDocumentSymbol(documents.in(outline));
  connection.onCodeLens(documents.in((policy) => lenses(policy, decisions, saved, options.docket ?? false)));
  connection.languages.inlayHint.on(
    documents.in((policy, { range }) => [
      ...unitHints(policy, policy.offsets(range)),
      ...countHints(policy, policy.offsets(range), decisions),
    ]),
  );
  answerRequests(connection, documents, () => decisions, saved);
  connection.listen();
}
