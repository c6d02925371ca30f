import { statSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../errors";
import { recognise } from "./open";
import type { Places } from "./reader";
import { READERS } from "./readers";
import { filesUnder, type Unlisted } from "./walk";

export interface Found {
  file: string;
  agent: string;
  /** Changes whenever the file or one of its companions does. */
  stamp: string;
  size: number;
  created: number;
  modified: number;
}

export interface Problem {
  file: string;
  message: string;
}

const CANDIDATES = /^(?!agent-).*\.(?:jsonl?|zst|vscdb|db)$|^\.aider\.chat\.history\.md$/;

export const extraFoldersOf = ({ extraFolders, home }: Places): string[] =>
  extraFolders.map((folder) => resolve(folder.replace(/^~(?=$|[\\/])/, () => home)));

/** Every session file on this machine. A folder that cannot be listed is reported, and does not hide the others. */
export function discover(places: Places): { found: Found[]; problems: Problem[] } {
  const found = new Map<string, Found>();
  const problems: Problem[] = [];
  const report: Unlisted = (file, error) => void problems.push({ file, message: messageOf(error) });
  const attempt = (file: string, look: () => void): void => {
    try {
      look();
    } catch (error) {
      report(file, error);
    }
  };
  const add = (file: string, reader = recognise(file)): void => {
    const own = statSync(file, { throwIfNoEntry: false });
    if (!reader || !own) return;
    let stamp = `${own.size}:${own.mtimeMs}`;
    for (const companion of reader.companions?.(file) ?? []) {
      const other = statSync(companion, { throwIfNoEntry: false });
      stamp += `,${other?.size}:${other?.mtimeMs}`;
    }
    found.set(file, {
      file,
      agent: reader.agent,
      stamp,
      size: own.size,
      created: own.birthtimeMs,
      modified: own.mtimeMs,
    });
  };
  for (const reader of READERS) {
    for (const folder of reader.folders(places)) {
      attempt(folder, () => {
        for (const file of reader.files(resolve(folder), report)) attempt(file, () => add(file, reader));
      });
    }
  }
  for (const folder of extraFoldersOf(places))
    for (const file of filesUnder(folder, 7, CANDIDATES, report)) if (!found.has(file)) attempt(file, () => add(file));
  return { found: [...found.values()], problems };
}
