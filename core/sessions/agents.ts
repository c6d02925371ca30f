import type { SessionKey } from "./model";

const LABELS: Record<string, string> = {
  "claude-code": "Claude Code",
  codex: "Codex",
  "copilot-chat": "Copilot Chat",
  "copilot-cli": "Copilot CLI",
  "gemini-cli": "Gemini CLI",
  cursor: "Cursor",
  opencode: "OpenCode",
  cline: "Cline",
  roo: "Roo Code",
  aider: "Aider",
};

/** Apart from the readers, so that naming an agent loads none of them. */
export const agentLabel = (agent: string): string => LABELS[agent] ?? agent;

export const sessionLabel = ({ agent, id }: SessionKey): string =>
  `${agentLabel(agent)} session ${id.length > 24 ? id.slice(0, 8) : id}`;
