import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { scratchEnv } from "../scripts/tools/processes";
import { buildVsix } from "../scripts/tools/vsix";
import type { Bench } from "./measure";

const SUITES = ["policy", "decisions", "sessions", "scrub", "hub", "editor"];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
if (chosen.some((name) => !SUITES.includes(name))) throw new Error(`The suites are: ${SUITES.join(", ")}.`);
if (process.platform !== "linux")
  throw new Error("The benchmark reads /proc, and keeps its peers offline with unshare, so it needs Linux.");

await buildVsix();
// Extra certificates add tens of milliseconds to every start of Node, which would flatter each ratio to a bare start.
const plain = { NODE_EXTRA_CA_CERTS: undefined };
const seed = Number(process.env.SEED ?? Date.now() % 1e6);
console.log(
  `\nSeed ${seed}. Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB.`,
);
for (const name of chosen) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "docket-bench-")));
  console.log(`\n## ${name}\n\n| What | Input | Docket | Beside it |\n| --- | --- | --- | --- |`);
  const bench: Bench = {
    seed,
    folder,
    env: { ...scratchEnv(folder), ...plain },
    row: (what, input, ours, beside = "") => console.log(`| ${what} | ${input} | ${ours} | ${beside} |`),
  };
  try {
    await (await import(`./suites/${name}.ts`)).run(bench);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
process.exit();
