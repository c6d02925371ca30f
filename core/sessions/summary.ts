import { codeOf, messageOf } from "../errors";
import type { Found } from "./discover";
import { fingerprint } from "./fingerprint";
import type { SessionKey } from "./model";
import { noPromptIn, readSessions } from "./open";
import { READERS } from "./readers";

export interface Summary extends SessionKey {
  cwd: string | null;
  cycles: number;
  damaged: number;
  startedAt: number;
  updatedAt: number;
  /** When the file appeared. Of a session and its fork, the older file is the original. */
  created: number;
}

export interface FileSummary {
  found: Found;
  sessions: (Summary & { hashes: Int32Array })[];
  problem?: string;
}

/** What the index keeps of one file. It holds no transcript text. */
async function summarise(found: Found): Promise<FileSummary> {
  try {
    const all = await readSessions(
      found.file,
      "edits",
      READERS.find(({ agent }) => agent === found.agent),
    );
    const unknown = all.find(({ unrecognised }) => unrecognised);
    const sessions = all
      .filter(({ cycles }) => cycles.length)
      .map(({ agent, id, file, cwd, cycles, edits, damage }) => ({
        agent,
        id,
        file,
        cwd: cwd ?? null,
        cycles: cycles.length,
        damaged: damage.length,
        startedAt: cycles[0]?.at ?? 0,
        updatedAt: cycles.at(-1)?.at ?? found.modified,
        created: found.created,
        hashes: fingerprint(edits),
      }));
    return { found, sessions, problem: unknown && noPromptIn(unknown) };
  } catch (error) {
    // Being busy or locked passes, so the file is read again next time.
    const passing = codeOf((error as Error).cause) || messageOf(error).includes("is busy");
    return { found: passing ? { ...found, stamp: "" } : found, sessions: [], problem: messageOf(error) };
  }
}

export async function summariseAll(files: Found[]): Promise<FileSummary[]> {
  const summaries = [];
  for (const found of files) summaries.push(await summarise(found));
  return summaries;
}
