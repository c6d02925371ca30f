import { closeSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { claudeRecords, type Turn } from "../core/sample/claude-records";
import { filesUnder } from "../core/sessions/walk";
import type { Random } from "./random";

const linesOf = (folders: string[], name: RegExp): string[] =>
  folders
    .flatMap((folder) => filesUnder(`node_modules/${folder}`, 4, name))
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .filter((line) => line.length < 200);

/** Real code and prose, from the packages that are installed. */
const CODE = linesOf(
  ["hono/dist", "kysely/dist/esm", "@vscode/vsce/out", "mocha/lib", "pg/lib", "openid-client/build"],
  /\.js$/,
);
const PROSE = linesOf(["pino", "commander", "mocha", "csv-stringify", "prom-client"], /\.md$/).filter((line) =>
  /^[A-Z].{40}/.test(line),
);

export function passage(random: Random, lines: number, from = CODE): string {
  const start = random.below(from.length - lines);
  return from.slice(start, start + lines).join("\n");
}

/** Cycles of about 25 kB, mostly tool output, with one edit in each. */
export function* turns(random: Random, cwd: string, count: number, extra: () => string = () => ""): Iterable<Turn> {
  for (let cycle = 0; cycle < count; cycle++) {
    const file_path = `${cwd}/src/${random.text(6).toLowerCase()}.js`;
    const read = (): NonNullable<Turn["tools"]>[number] => ({
      name: "Read",
      input: { file_path },
      output: passage(random, 40 + random.below(240)).replace(/^/gm, (_, at) => `${at % 900}\t`),
    });
    const edit = {
      name: "Edit",
      input: {
        file_path,
        old_string: passage(random, 5),
        new_string: `${passage(random, 15)}\nconst ${random.text(12)} = await compute(${random.text(8)});`,
      },
      output: "The file has been updated successfully.",
    };
    const shell = { name: "Bash", input: { command: "npm test" }, output: `${passage(random, 10, PROSE)}\n${extra()}` };
    yield {
      prompt: passage(random, 2, PROSE),
      tools: [read(), read(), read(), edit, shell],
      reply: passage(random, 8, PROSE),
    };
  }
}

export function writeTranscript(file: string, id: string, cwd: string, cycles: Iterable<Turn>): number {
  mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, "w");
  let bytes = 0;
  for (const line of claudeRecords(id, cwd, cycles, Date.now() - 30 * 86_400_000)) bytes += writeSync(descriptor, line);
  closeSync(descriptor);
  return bytes;
}

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
