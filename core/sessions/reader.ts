import type { Depth } from "./builder";
import type { Session } from "./model";
import type { Unlisted } from "./walk";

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
