import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { DocketError } from "../errors";
import { type Json, obj, parsed } from "./json";
import { chunksOf } from "./lines";
import type { Places } from "./reader";

const LARGEST_DOCUMENT = 500 << 20;
const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

export function readText(file: string): string {
  if (statSync(file).size > LARGEST_DOCUMENT)
    throw new DocketError(`${file} is one document of over 500 MiB, which is the most that Docket reads.`);
  return new TextDecoder().decode(readFileSync(file));
}

/** A session that is one JSON document, which has no cycle to give once any of it is lost. */
export function readDocument(file: string): unknown {
  const document = parsed(readText(file));
  if (document === undefined)
    throw new DocketError(`${file} is damaged: it is not whole JSON. Its agent may have been stopped while saving it.`);
  return document;
}

/** A small file beside a session. Without it, the session only lacks some detail. */
export const sidecar = (file: string): Json => (existsSync(file) ? obj(parsed(readText(file))) : {});

/** The `User` folders of VS Code and its relatives, on this machine or as a remote server. */
export function editorFolders({ home, env, platform, editorFolder }: Places): string[] {
  const usual =
    platform === "win32"
      ? env.APPDATA || join(home, "AppData", "Roaming")
      : platform === "darwin"
        ? join(home, "Library", "Application Support")
        : env.XDG_CONFIG_HOME || join(home, ".config");
  return [
    ...(editorFolder ? [editorFolder] : []),
    ...(env.VSCODE_PORTABLE ? [join(env.VSCODE_PORTABLE, "user-data", "User")] : []),
    ...EDITORS.map((editor) => join(env.VSCODE_APPDATA || usual, editor, "User")),
    join(home, ".vscode-server", "data", "User"),
  ];
}

/** The path in one of VS Code's stored addresses, be it an object or a `file:` URL. */
export function pathOf(uri: unknown): string {
  const { fsPath, path } = obj(uri);
  const written =
    fsPath ?? path ?? (typeof uri === "string" && URL.canParse(uri) ? percentDecoded(new URL(uri).pathname) : "");
  return String(written).replace(/^\/(?=[A-Za-z]:)/, "");
}

/** The start of a file, by which its format is told. */
export function headOf(file: string): string {
  const [head] = chunksOf(file, 64 << 10);
  return new TextDecoder().decode(head);
}
