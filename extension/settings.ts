import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Places } from "../core/sessions/reader";

export const setting = <Value>(name: string): Value => vscode.workspace.getConfiguration("docket").get(name) as Value;

export const syncEnabled = (): boolean =>
  setting<boolean>("sync.enabled") &&
  !/^(?:0|false|no|off)$/i.test(process.env.REPOOPS_CONFIG_SYNC_ENABLED?.trim() ?? "");

export function placesOf(context: vscode.ExtensionContext): Places {
  // git runs a repo's own configuration, so an untrusted workspace offers no repos.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return {
    home: homedir(),
    env: { ...process.env },
    platform: process.platform,
    extraFolders: setting("sessions.extraFolders"),
    repos: folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath),
    editorFolder: resolve(context.globalStorageUri.fsPath, "../.."),
  };
}
