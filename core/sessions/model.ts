/** Words that a reader may add in place of what it left out. They are Docket's, never the transcript's. */
export type Note = "image" | "interrupted" | "damaged";

export type Step = { subagent?: true } & (
  | { kind: "reply"; text: string }
  | { kind: "tool"; name: string; input: Record<string, string>; output?: string; failed?: true }
  | { kind: "note"; note: Note }
);

/** One human prompt and all that the agent did in reply. */
export interface Cycle {
  /** Stays the same when the file grows or is rewritten. */
  id: string;
  prompt: string;
  at?: number;
  steps: Step[];
  damaged?: true;
}

/** Text that a tool call put into a file, or took out. A shell command names no single file. */
export interface Edit {
  path?: string;
  added: string;
  removed: string;
}

export interface RecordedEdit extends Edit {
  /** Counted from 1. */
  cycle: number;
  at?: number;
}

/** Names one session on this machine. A file can hold many. */
export interface SessionKey {
  agent: string;
  id: string;
  file: string;
}

export interface Session extends SessionKey {
  cwd?: string;
  version?: string;
  /** It has replies but no prompt, so its prompts are in a form that the reader does not know. */
  unrecognised?: boolean;
  cycles: Cycle[];
  edits: RecordedEdit[];
  /** Abbreviated hashes of the commits that the session made, as git printed them. */
  commits: string[];
  /** Where the file could not be read, such as "line 40". */
  damage: string[];
  /** Text that is never sent, and that the scrubber still learns secrets from. */
  unsent: string[];
}

export const sameSession = (a: SessionKey, b: SessionKey): boolean => a.agent === b.agent && a.id === b.id;
