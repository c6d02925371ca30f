import { messageOf } from "../errors";
import type { Found } from "./discover";
import { fingerprint } from "./fingerprint";
import type { SessionKey } from "./model";
import { readSessions } from "./open";

export interface Summary extends SessionKey {
  cwd: string | null;
  cycles: number;
  damaged: number;
  startedAt: number;
  updatedAt: number;
  /** When the file appeared. Of a session and its fork, the older file is the original. */
  created: number;
  /** Separated by spaces. */
  commits: string;
}

export interface FileSummary {
  found: Found;
  sessions: (Summary & { hashes: Int32Array })[];
  problem?: string;
}

/** What the index keeps of one file. It holds no transcript text. */
export async function summarise(found: Found): Promise<FileSummary> {
  try {
    const sessions = (await readSessions(found.file, "edits", found.agent)).map(
      ({ agent, id, file, cwd, cycles, edits, commits, damage }) => ({
        agent,
        id,
        file,
        cwd: cwd ?? null,
        cycles: cycles.length,
        damaged: damage.length,
        startedAt: cycles[0]?.at ?? 0,
        updatedAt: cycles.at(-1)?.at ?? found.modified,
        created: found.created,
        commits: commits.join(" "),
        hashes: fingerprint(edits),
      }),
    );
    return { found, sessions };
  } catch (error) {
    return { found, sessions: [], problem: messageOf(error) };
  }
}
