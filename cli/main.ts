#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { codeOf, messageOf } from "../core/errors";
import { version } from "../package.json";

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function numbers(text: string, earlier: number[] = []): number[] {
  const parts = text.split(",").map((part) => /^\s*([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?\s*$/.exec(part));
  return earlier.concat(
    parts.flatMap((part) => {
      const [from, to] = [Number(part?.[1]), Number(part?.[2] ?? part?.[1])];
      if (!(from <= to)) throw new InvalidArgumentError("Give cycle numbers from 1, such as 2,4 or 3-7.");
      return Array.from({ length: to - from + 1 }, (_, index) => from + index);
    }),
  );
}

// Each command is a bundle of its own, loaded only when it runs.
const program = new Command("docket")
  .version(version)
  .description("Consent for coding-agent transcripts, and a linter for Peryx policies.")
  .exitOverride();

program
  .command("preview")
  .description("show what a grant of a session would send")
  .argument("<file>", "a session file of any supported agent")
  .option("--session <id>", "the session, in a file that holds several")
  .option("--exclude <cycles>", "cycles to leave out, such as 2,4 or 3-7", numbers)
  .option("--tool-output", "include tool output")
  .option("--json", "print the payload itself")
  .action(async (file, options) => (await import("./commands/preview")).preview(file, options));

program
  .command("scrub")
  .description("copy standard input to standard output, without secrets or personal data")
  .action(async () => (await import("./commands/scrub")).scrubInput());

program
  .command("audit")
  .description("work with the local consent log")
  .command("verify")
  .description("check the log, and name the first bad entry")
  .action(async () => (await import("./commands/audit")).verify());

const hub = program
  .command("hub")
  .description("run the team server")
  .option("--port <number>", "0 picks a free one", port, 7420)
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option("--data <folder>", "where the database and master key live (default: hub/ in Docket's home)")
  .action(async (options) => (await import("./commands/hub")).serve(options));

hub
  .command("reset-password")
  .description("print a one-time link that sets a member's password")
  .argument("<email>")
  .action(async (email) => (await import("./commands/hub")).resetPassword(email, hub.opts()));

process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
program.parseAsync().catch((error) => {
  if (!(error instanceof CommanderError)) console.error(`docket: ${messageOf(error)}`);
  process.exitCode = error instanceof CommanderError ? (error.exitCode ? 2 : 0) : (error.exitCode ?? 1);
});
