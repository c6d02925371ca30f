import type { Reader } from "../reader";
import { aider } from "./aider";
import { claudeCode } from "./claude-code";
import { cline } from "./cline";
import { clineTasks } from "./cline-tasks";
import { codex } from "./codex";
import { copilotChat } from "./copilot-chat";
import { copilotCli } from "./copilot-cli";
import { cursor } from "./cursor";
import { geminiCli } from "./gemini-cli";
import { opencode } from "./opencode";

/** A file goes to the first that recognises it, so those that go by a file's very start come first. */
export const READERS: readonly Reader[] = [
  aider,
  cursor,
  opencode,
  copilotChat,
  codex,
  copilotCli,
  geminiCli,
  claudeCode,
  cline,
  clineTasks,
];
