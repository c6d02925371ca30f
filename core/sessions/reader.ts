import { type Dirent, readdirSync } from "node:fs";
import { sep } from "node:path";
import { codeOf } from "../errors";
import type { Depth } from "./builder";
import type { Session } from "./model";

/** Where to look. Nothing here reads the process's own environment, so tests can stand anywhere. */
export interface Places {
  home: string;
  env: Readonly<Record<string, string | undefined>>;
  platform: NodeJS.Platform;
  /** Searched for the sessions of every agent. */
  extraFolders: readonly string[];
  /** Working trees, for agents that write into the repo. */
  repos: readonly string[];
  /** The running editor's `User` folder. */
  editorFolder?: string | undefined;
}

/** Told of a folder that cannot be listed, so that the search can go on without it. */
export type Unlisted = (folder: string, error: unknown) => void;

export interface Reader {
  agent: string;
  /** The folders that the agent writes to, whether or not they exist. */
  folders(places: Places): string[];
  /** The session files under one of those folders. */
  files(folder: string, unlisted: Unlisted): string[];
  /** Whether a file that starts with this text is this agent's. */
  recognises(head: string, file: string): boolean;
  /** Other files that belong to this one, so that a change in them counts as a change in it. */
  companions?(file: string): string[];
  /** Every session in the file, or at least the one asked for. */
  read(file: string, depth: Depth, id?: string): Session[] | Promise<Session[]>;
}

/** A folder that does not exist is empty. */
function entriesIn(folder: string, unlisted?: Unlisted): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    if (!unlisted) throw error;
    unlisted(folder, error);
    return [];
  }
}

export const foldersIn = (folder: string): string[] =>
  entriesIn(folder)
    .filter((entry) => !entry.isFile())
    .map(({ name }) => folder + sep + name);

/** Files with a matching name, at most `depth` folders down. Without `unlisted`, a folder that cannot be listed throws. */
export function filesUnder(folder: string, depth: number, name: RegExp, unlisted?: Unlisted): string[] {
  return entriesIn(folder, unlisted).flatMap((entry) => {
    const path = folder + sep + entry.name;
    if (!entry.isDirectory() && name.test(entry.name)) return path;
    return depth > 0 && !entry.isFile() && entry.name !== "node_modules"
      ? filesUnder(path, depth - 1, name, unlisted)
      : [];
  });
}
