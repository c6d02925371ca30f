import { fileName, SHORTEST_LINE, squash } from "../sessions/fingerprint";
import type { RecordedEdit, Session } from "../sessions/model";
import { MINUTE } from "../words";
import type { Commit, FileChange } from "./commit";

/** A line of a commit that says something about who wrote it. */
export interface ChangedLine {
  file: FileChange;
  text: string;
  removed: boolean;
  weight: number;
}

export interface LineMatch {
  cycle: number;
  /** 1 for the same line in the same file; less for part of a line, or for another file. */
  strength: number;
  at: number;
}

const CLOCK_SKEW = 5 * MINUTE;
const SHORTEST_FRAGMENT = 10;
/** Looking inside edits costs lines times edits, so a vast commit is matched by whole lines alone. */
const MOST_LINES_SEARCHED = 3000;

const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map(squash)
    .filter((line) => line.length >= SHORTEST_LINE);

/** Leaves out lines that were only moved or reformatted: they are no one's new work. */
export function changedLines({ files }: Commit): ChangedLine[] {
  return files.flatMap((file) => {
    const added = new Set(linesOf(file.added.join("\n")));
    const removed = new Set(linesOf(file.removed.join("\n")));
    const lines = (own: Set<string>, other: Set<string>, isRemoved: boolean): ChangedLine[] =>
      [...own]
        .filter((text) => !other.has(text))
        .map((text) => ({ file, text, removed: isRemoved, weight: Math.min(text.length, 60) / (isRemoved ? 8 : 1) }));
    return [...lines(added, removed, false), ...lines(removed, added, true)];
  });
}

interface Squashed {
  edit: RecordedEdit;
  added: Set<string>;
  removed: Set<string>;
  addedText: string;
  removedText: string;
}

function squashed(edit: RecordedEdit): Squashed {
  const added = linesOf(edit.added);
  const removed = linesOf(edit.removed);
  return {
    edit,
    added: new Set(added),
    removed: new Set(removed),
    addedText: squash(edit.added),
    removedText: squash(edit.removed),
  };
}

/** The edit may have been made in another checkout or worktree, so only the end of its path has to agree. */
function touches({ path, added }: RecordedEdit, file: FileChange): boolean {
  if (!path) return added.includes(fileName(file.path));
  const written = `/${path.replaceAll("\\", "/").replace(/^\.\//, "")}`;
  return [file.path, file.oldPath].some(
    (name) => name && (written.endsWith(`/${name}`) || `/${name}`.endsWith(written)),
  );
}

function strengthIn(edit: Squashed, { text, removed, file }: ChangedLine, search: boolean): number {
  if (removed) return edit.removed.has(text) && !edit.added.has(text) ? 1 : 0;
  if (edit.removed.has(text)) return 0;
  if (edit.added.has(text)) return 1;
  if (!search || text.length < SHORTEST_FRAGMENT) return 0;
  // A formatter split or joined the lines.
  if (edit.addedText.includes(text) && !edit.removedText.includes(text)) return 1;
  if (edit.added.size > 3) return 0;
  for (const fragment of edit.added) {
    if (fragment.length < SHORTEST_FRAGMENT || edit.removed.has(fragment) || !text.includes(fragment)) continue;
    // An earlier commit already had this edit, so what changed since is someone else's.
    if (file.removed.some((line) => squash(line).includes(fragment))) return 0;
    // The edit replaced part of a line. If undoing it gives the old line, nobody else changed this one.
    const before = text.replace(fragment, () => edit.removedText);
    return file.removed.some((line) => squash(line) === before) ? 1 : 0.4;
  }
  return 0;
}

/** For each changed line that the session wrote before the commit was made, the last cycle that wrote it. */
export function matchSession(
  session: Session,
  commit: Commit,
  lines: readonly ChangedLine[],
): Map<ChangedLine, LineMatch> {
  const edits = session.edits.filter(({ at }) => !at || at <= commit.committedAt + CLOCK_SKEW).map(squashed);
  const anywhere = new Map(
    edits.flatMap((edit) =>
      [...edit.added].filter((text) => !edit.removed.has(text)).map((text) => [text, edit] as const),
    ),
  );
  const byFile = new Map(commit.files.map((file) => [file, edits.filter(({ edit }) => touches(edit, file)).reverse()]));
  const matches = new Map<ChangedLine, LineMatch>();
  for (const line of lines) {
    let best = { edit: line.removed || line.text.length < 20 ? undefined : anywhere.get(line.text), strength: 0.35 };
    for (const edit of byFile.get(line.file) ?? []) {
      const strength = strengthIn(edit, line, lines.length <= MOST_LINES_SEARCHED);
      if (strength > best.strength) best = { edit, strength };
      if (strength === 1) break;
    }
    if (best.edit)
      matches.set(line, { cycle: best.edit.edit.cycle, strength: best.strength, at: best.edit.edit.at ?? 0 });
  }
  return matches;
}
