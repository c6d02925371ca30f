import { list, obj, parsed, str } from "../sessions/json";
import type { Commit } from "./commit";
import { gitOrNothing } from "./git";

/** What the repo itself says about a commit. Anyone who can push can write these, so they only corroborate. */
export interface Claims {
  /** Session ids, each with who claims it. */
  sessions: Map<string, string>;
  agentInvolved: boolean;
}

const AGENT_TRAILER =
  /^(?:Co-authored-by:.*\b(?:claude|codex|copilot|cursor|gemini|aider|opencode|cline)\b|Entire-Checkpoint:)/im;

async function gitAiSessions(root: string, hash: string): Promise<string[]> {
  const note = obj(parsed((await gitOrNothing(root, "notes", "--ref=ai", "show", hash)).split(/^---\r?$/m)[1] ?? ""));
  return list([...Object.values(obj(note.sessions)), ...Object.values(obj(note.prompts))]).map((session) =>
    str(obj(session.agent_id).id),
  );
}

async function entireSessions(root: string, checkpoint: string): Promise<string[]> {
  const folder = `${checkpoint.slice(0, 2)}/${checkpoint.slice(2)}`;
  for (const tree of [
    `refs/entire/checkpoints/${checkpoint.slice(-2)}/${checkpoint}`,
    `entire/checkpoints/v1:${folder}`,
    `origin/entire/checkpoints/v1:${folder}`,
  ]) {
    const found = await gitOrNothing(
      root,
      "grep",
      "-h",
      "-o",
      "-E",
      '"session_id": ?"[^"]+"',
      tree,
      "--",
      "*metadata.json",
    );
    if (found) return found.split("\n").map((line) => line.split('"')[3] ?? "");
  }
  return [];
}

export async function claimsAbout(root: string, { hash, message }: Commit): Promise<Claims> {
  const checkpoints = [...message.matchAll(/^\s*Entire-Checkpoint: ([0-9A-Za-z]{12,26})\s*$/gm)].slice(0, 20);
  const [noted, ...entire] = await Promise.all([
    gitAiSessions(root, hash),
    ...checkpoints.map((match) => entireSessions(root, match[1] as string)),
  ]);
  const sessions = new Map([
    ...entire.flat().map((id) => [id, "An Entire checkpoint"] as const),
    ...noted.map((id) => [id, "A git-ai note"] as const),
  ]);
  return { sessions, agentInvolved: sessions.size > 0 || AGENT_TRAILER.test(message) };
}
