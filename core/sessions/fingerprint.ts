import type { Edit } from "./model";

/** Shorter lines, such as `}` or `else`, say nothing about who wrote them. */
export const SHORTEST_LINE = 4;

const LAYOUT = /[\s"'`,;()\\]+/g;
const IS_LAYOUT = new Uint8Array(128);
for (const letter of " \t\r\v\f\"'`,;()\\") IS_LAYOUT[letter.charCodeAt(0)] = 1;
const SEED = 0x811c9dc5;

/** Code without what a formatter adds, drops or moves. */
export const squash = (text: string): string => text.replace(LAYOUT, "");

export const fileName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

/** Adds an FNV-1a hash of each squashed line, without making the lines. */
export function addLineHashes(text: string, hashes: Set<number>): void {
  let hash = SEED;
  let length = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 10;
    if (code === 10) {
      if (length >= SHORTEST_LINE) hashes.add(hash >> 2);
      hash = SEED;
      length = 0;
    } else if (code > 127 || !IS_LAYOUT[code]) {
      hash = Math.imul(hash ^ code, 0x01000193);
      length++;
    }
  }
}

export const addFileHash = (path: string, hashes: Set<number>): void => addLineHashes(`file:${fileName(path)}`, hashes);

/** What the index keeps of a session's edits: enough to shortlist it for a commit, and no text. */
export function fingerprint(edits: readonly Edit[]): Int32Array {
  const hashes = new Set<number>();
  for (const edit of edits) {
    addLineHashes(edit.added, hashes);
    if (edit.path) addFileHash(edit.path, hashes);
    else for (const word of edit.added.slice(0, 400).match(/[\w-]+\.\w{1,5}\b/g) ?? []) addFileHash(word, hashes);
  }
  return Int32Array.from(hashes);
}
