import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claudeRecords } from "../../core/sample/claude-records";
import { CART_AFTER, CART_BEFORE, SAMPLE_REPO, SAMPLE_SUBJECT, sampleTurns } from "../../core/sample/story";
import { scratchEnv } from "./processes";

export const DEVELOPER = { name: "Sample Developer", email: "developer@example.com" };
export const OWNER = { name: "Sample Owner", email: "owner@example.com" };

/** Makes a git repo and the Claude Code session that wrote its last commit, in a scratch home. */
export function makeSample(home: string): { repo: string; commit: string; session: string; secrets: string[] } {
  const repo = join(home, "shop");
  const sessions = join(home, ".claude/projects/shop");
  for (const folder of [join(repo, "src"), sessions]) mkdirSync(folder, { recursive: true });
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: repo, env: scratchEnv(home), encoding: "utf8" }).trim();
  git("init", "-q", "-b", "main");
  git("config", "user.name", DEVELOPER.name);
  git("config", "user.email", DEVELOPER.email);
  git("remote", "add", "origin", `https://${SAMPLE_REPO}.git`);
  for (const [text, subject] of [
    [CART_BEFORE, "Add the cart"],
    [CART_AFTER, SAMPLE_SUBJECT],
  ] as const) {
    writeFileSync(join(repo, "src/cart.js"), text);
    git("add", ".");
    git("commit", "-q", "-m", subject);
  }
  const commit = git("rev-parse", "HEAD");
  const id = randomUUID();
  const { turns, secrets } = sampleTurns(repo, commit);
  const session = join(sessions, `${id}.jsonl`);
  writeFileSync(session, [...claudeRecords(id, repo, turns, Date.now() - 600_000)].join(""));
  return { repo, commit, session, secrets };
}
