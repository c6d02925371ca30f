#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { codeOf, messageOf } from "../core/errors";
import { version } from "../package.json";
import { warn } from "./output";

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
  .command("sessions")
  .description("list this user's coding-agent sessions")
  .option("--json")
  .action(async (options) => (await import("./commands/sessions")).sessions(options));

program
  .command("blame")
  .description("find the session behind a commit or a line")
  .argument("<target>", "COMMIT, or FILE:LINE")
  .option("--json")
  .action(async (target, options) => (await import("./commands/blame")).blame(target, options));

program
  .command("doctor")
  .description("show what was found and what is wrong: agents, folders, link and clock")
  .action(async () => (await import("./commands/doctor")).doctor());

program
  .command("lint")
  .description("check Peryx configuration files")
  .argument("<files...>")
  .addOption(new Option("--format <format>").choices(["text", "json", "sarif"]).default("text"))
  .option("--strict", "exit with 1 for warnings too")
  .action(async (files, options) => (await import("./commands/lint")).lintFiles(files, options));

program
  .command("why")
  .description("predict what a policy does to each file of a requirement")
  .argument("<requirement>", "such as numpy==2.3")
  .requiredOption("--config <file>", "the Peryx configuration")
  .requiredOption("--index <name>", "the index that is installed from")
  .option("--page <file>", "a saved project page (JSON, or .html), in place of the upstream's")
  .option("--json")
  .action(async (requirement, options) => (await import("./commands/why")).why(requirement, options));

program
  .command("lsp")
  .description("run the policy language server")
  .requiredOption("--stdio", "speak LSP on standard input and output")
  .option("--clientProcessId <pid>", "exit when this process does")
  .action(async () => (await import("./commands/lsp")).lsp());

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

hub
  .command("backup")
  .description("write the team's data, without transcripts, to a file")
  .argument("<file>")
  .action(async (file) => (await import("./commands/hub")).backUpTo(file, hub.opts()));

hub
  .command("restore")
  .description("fill an empty database from a backup")
  .argument("<file>")
  .option("--owner <email>", "the team's owner; other owners and admins become members")
  .action(async (file, { owner }) => (await import("./commands/hub")).restoreFrom(file, owner, hub.opts()));

process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
program.parseAsync().catch((error) => {
  if (!(error instanceof CommanderError)) warn(`docket: ${messageOf(error)}`);
  process.exitCode = error instanceof CommanderError ? (error.exitCode ? 2 : 0) : (error.exitCode ?? 1);
});
