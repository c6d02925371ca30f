import { codeOf, DocketError, messageOf } from "../errors";
import { agentLabel } from "./agents";
import type { Depth } from "./builder";
import { headOf } from "./files";
import type { Session, SessionKey } from "./model";
import type { Reader } from "./reader";
import { READERS } from "./readers";

export function recognise(file: string): Reader | undefined {
  const head = headOf(file);
  return READERS.find((reader) => reader.recognises(head, file));
}

/** Everything in a file, sessions with no cycle too. Without `known`, the content says whose file it is. */
export async function readSessions(file: string, depth: Depth, known?: Reader, id?: string): Promise<Session[]> {
  try {
    const reader = known ?? recognise(file);
    if (!reader)
      throw new DocketError(
        `${file} is not a session of any agent that Docket reads (${READERS.map((each) => agentLabel(each.agent))
          .sort()
          .join(", ")}).`,
      );
    return await reader.read(file, depth, id);
  } catch (error) {
    if (error instanceof DocketError) throw error;
    throw new DocketError(
      `${file} could not be read: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}.`,
      { cause: error },
    );
  }
}

export function noPromptIn({ file, agent, version, unrecognised }: Session): string {
  const writer = `${agentLabel(agent)} (${version || "version not recorded"})`;
  return unrecognised
    ? `${writer} wrote ${file} in a form that Docket does not know: it has replies, and no prompt that Docket recognises.`
    : `${file}, written by ${writer}, holds no prompt that Docket recognises. It may be empty, a sub-agent's, or of a newer format.`;
}

export async function openSession(
  { file, agent, id }: Partial<SessionKey> & { file: string },
  depth: Depth,
): Promise<Session> {
  const fallback = agent && !recognise(file) ? READERS.find((reader) => reader.agent === agent) : undefined;
  const all = await readSessions(file, depth, fallback, id);
  const sessions = all.filter((session) => session.cycles.length > 0);
  const matching = sessions.filter((session) => id === undefined || session.id === id);
  if (matching.length === 1) return matching[0] as Session;
  const ids = sessions
    .slice(0, 20)
    .map((session) => session.id)
    .join(", ");
  if (id !== undefined && !all.some((session) => session.id === id))
    throw new DocketError(`${file} has no session ${id}.${ids && ` It has: ${ids}`}`);
  if (matching.length === 0)
    throw new DocketError(
      all[0] ? noPromptIn(all.find((session) => session.id === id) ?? all[0]) : `${file} holds no session.`,
    );
  throw new DocketError(`${file} holds ${sessions.length} sessions. Name one with --session: ${ids}`);
}
