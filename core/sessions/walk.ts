import { type Dirent, readdirSync } from "node:fs";
import { sep } from "node:path";
import { codeOf } from "../errors";

/** Told of a folder that cannot be listed, so that the search can go on without it. */
export type Unlisted = (folder: string, error: unknown) => void;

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
