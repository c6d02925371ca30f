import * as vscode from "vscode";

/** A notification turns `[text](target)` into a link, `command:` links included, so other people's words are defused. */
export const plain = (text: string): string => text.replaceAll("](", "]\u200b(");

/** Tree labels and pick lists turn `$(name)` into an icon. */
export const iconless = (text: string): string => text.replaceAll("$(", "$\u200b(");

export const showError = (message: string): void => void vscode.window.showErrorMessage(plain(message));
export const showInfo = (message: string): void => void vscode.window.showInformationMessage(plain(message));
