import { setImmediate as nextTurn } from "node:timers/promises";
import { readConfig } from "../core/policy/config";
import { lint } from "../core/policy/lint";

const BUDGET = 150;
const SAMPLE = 5000;

/**
 * Checking a usual file is too little work for the engine ever to compile the rules, which then stay several times
 * slower. Checking the first file over and over, once and between messages, gets them compiled.
 */
export async function warmUp(text: string): Promise<void> {
  for (const end = performance.now() + BUDGET; performance.now() < end; await nextTurn())
    lint(readConfig(text.slice(0, SAMPLE)));
}
