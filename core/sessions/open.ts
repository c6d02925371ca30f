import { closeSync, openSync, readSync } from "node:fs";
import { codeOf, DocketError, messageOf } from "../errors";
import { agentLabel } from "./agents";
import type { Depth } from "./builder";
import type { Session, SessionKey } from "./model";
import type { Reader } from "./reader";
import { READERS } from "./readers";

function headOf(file: string): string {
  const descriptor = openSync(file, "r");
  try {
    const head = Buffer.alloc(64 << 10);
    return new TextDecoder().decode(head.subarray(0, readSync(descriptor, head)));
  } finally {
    closeSync(descriptor);
  }
}

export function recognise(file: string): Reader | undefined {
  const head = headOf(file);
  return READERS.find((reader) => reader.recognises(head, file));
}

/** The sessions in a file that hold at least one prompt. Without `agent`, the content says whose file it is. */
export async function readSessions(file: string, depth: Depth, agent?: string, id?: string): Promise<Session[]> {
  try {
    const reader = agent ? READERS.find((each) => each.agent === agent) : recognise(file);
    if (!reader)
      throw new DocketError(
        `${file} is not a session of any agent that Docket reads (${READERS.map((each) => agentLabel(each.agent)).join(", ")}).`,
      );
    return (await reader.read(file, depth, id)).filter((session) => session.cycles.length > 0);
  } catch (error) {
    if (error instanceof DocketError) throw error;
    throw new DocketError(
      `${file} could not be read: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}.`,
      { cause: error },
    );
  }
}

export async function openSession(
  { file, agent, id }: Partial<SessionKey> & { file: string },
  depth: Depth,
): Promise<Session> {
  const sessions = await readSessions(file, depth, agent, id);
  const matching = sessions.filter((session) => id === undefined || session.id === id);
  if (matching.length === 1) return matching[0] as Session;
  const ids = sessions
    .slice(0, 20)
    .map((session) => session.id)
    .join(", ");
  if (sessions.length === 0) throw new DocketError(`${file} holds no prompt that Docket can read.`);
  throw new DocketError(
    id === undefined
      ? `${file} holds ${sessions.length} sessions. Name one of them: ${ids}`
      : `${file} has no session ${id}. It has: ${ids}`,
  );
}
