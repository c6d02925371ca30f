import * as vscode from "vscode";
import { randomId } from "../core/protocol/ids";

/** A panel that runs one of Docket's own scripts, and can load nothing else. */
export function openWebview(
  context: vscode.ExtensionContext,
  name: string,
  title: string,
  column = vscode.ViewColumn.Active,
): vscode.WebviewPanel {
  const root = vscode.Uri.joinPath(context.extensionUri, "dist", "web");
  // Kept alive when hidden: the ticks and the preview that they belong to must stay as the developer left them.
  const panel = vscode.window.createWebviewPanel(`docket.${name}`, title, column, {
    enableScripts: true,
    localResourceRoots: [root],
    retainContextWhenHidden: true,
  });
  const { webview } = panel;
  const address = (file: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(root, file));
  const nonce = randomId(16);
  panel.iconPath = vscode.Uri.joinPath(root, "icon.svg");
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Docket</title>
<link rel="stylesheet" href="${address("page.css")}">
</head>
<body><docket-${name}></docket-${name}><script nonce="${nonce}" src="${address(`${name}.js`)}"></script></body>
</html>`;
  return panel;
}
