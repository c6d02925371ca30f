import * as vscode from "vscode";
import { DocketError, messageOf } from "../../core/errors";
import type { HistoryMessage, HistoryRequest } from "../../webview/history/messages";
import { openWebview } from "../webview-panel";
import type { PolicyClient } from "./client";

let panel: vscode.WebviewPanel | undefined;

export const closeHistory = (): void => void panel?.dispose();

async function jumpToRule(
  client: PolicyClient,
  { decision }: Extract<HistoryRequest, { type: "jump" }>,
): Promise<void> {
  const location = await client.request("docket/ruleOf", decision);
  if (!location) throw new DocketError(`No open policy file has an index named ${decision.repository}.`);
  const { start, end } = location.range;
  const viewColumn =
    vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === location.uri)?.viewColumn ??
    vscode.ViewColumn.One;
  await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {
    viewColumn,
    selection: new vscode.Range(start.line, start.character, end.line, end.character),
  });
}

/** An index's recorded decisions, or with `uri`, those that the unsaved text of that file would change. */
export function showHistory(
  client: PolicyClient,
  { uri, repository }: { uri?: string; repository?: string | undefined },
): void {
  closeHistory();
  panel = openWebview(
    client.context,
    "history",
    uri ? "Predicted Changes" : "Decision History",
    vscode.ViewColumn.Beside,
  );
  const { webview } = panel;
  const post = (message: HistoryMessage): void => void webview.postMessage(message);
  webview.onDidReceiveMessage(async (request: HistoryRequest) => {
    try {
      if (request.type === "ready") post({ type: "start", repository, predicted: Boolean(uri) });
      else if (request.type === "jump") await jumpToRule(client, request);
      else
        post({
          type: "page",
          turn: request.turn,
          history: await (uri && repository
            ? client.request("docket/whatIf", { uri, repository })
            : client.request("docket/history", request.query)),
        });
    } catch (error) {
      post({ type: "failed", message: messageOf(error) });
    }
  });
}
