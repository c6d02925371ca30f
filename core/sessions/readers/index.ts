import type { Reader } from "../reader";
import { claudeCode } from "./claude-code";

export const READERS: readonly Reader[] = [claudeCode];
