import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { claudeRecords } from "../../core/sample/claude-records";

export const scratch = () => mkdtempSync(join(process.env.TEST_SCRATCH, "t-"));

export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

export const jsonl = (records) =>
  records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");

export function writeSession(home, cwd, turns, startedAt = Date.now() - 600_000, id = randomUUID()) {
  const file = write(
    join(home, ".claude/projects/p", `${id}.jsonl`),
    [...claudeRecords(id, cwd, turns, startedAt)].join(""),
  );
  return { agent: "claude-code", id, file };
}

export const placesIn = (home, repos = []) => ({ home, env: {}, platform: "linux", extraFolders: [], repos });

export const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

/** Runs the built command. */
export function docket(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [resolve("dist/cli.js"), ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    ...options,
  });
  return { status, stdout, stderr };
}
