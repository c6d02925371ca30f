import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scrub } from "../../core/scrub/scrubber";
import { type Bench, command, docket, ms, type Run, timed, told } from "../measure";
import { offline, PEERS } from "../peers";
import { Random } from "../random";
import { cases } from "../scrub-cases/held-out";
import { hostile } from "../scrub-cases/hostile";
import { megabytes, turns, writeTranscript } from "../transcripts";

type Scanner = (file: string) => Promise<Run & { found: string[] }>;

/** The peers report findings rather than remove them, so each is credited with removing every value that it reports. */
function scanners(env: NodeJS.ProcessEnv): Record<string, Scanner> {
  const scanner =
    (program: string, args: (file: string) => string[], field: string): Scanner =>
    async (file) => {
      const result = await command(offline(program, ...args(file)), { env, codes: [0, 1, 200, 205] });
      return {
        ...result,
        found: [...result.output.matchAll(new RegExp(`"${field}": ?("(?:[^"\\\\]|\\\\.)*")`, "g"))].map(([, text]) =>
          JSON.parse(text as string),
        ),
      };
    };
  return {
    gitleaks: scanner(PEERS.gitleaks(), (file) => ["dir", file, "--no-banner", "-f", "json", "-r", "-"], "Secret"),
    Betterleaks: scanner(
      PEERS.betterleaks(),
      (file) => ["dir", file, "--validation=false", "-f", "json", "-r", "-"],
      "Secret",
    ),
    Kingfisher: scanner(
      PEERS.kingfisher(),
      (file) => ["scan", file, "--no-validate", "--no-update-check", "--no-dedup", "--jobs", "1", "--format", "json"],
      "snippet",
    ),
  };
}

export async function run({ seed, folder, env, row }: Bench): Promise<void> {
  const random = new Random(seed);
  const labelled = cases(seed);
  const peers = Object.entries(scanners(env));
  const file = join(folder, "transcript.txt");
  for (const cycles of [20, 200, 2000]) {
    const bytes = writeTranscript(
      file,
      "id",
      "/home/robin/shop",
      turns(random, "/home/robin/shop", cycles, () => (random.chance(0.2) ? random.pick(labelled).text : "")),
    );
    const rate = (time: number): string => `${(bytes / 1000 / time).toFixed(1)} MB/s`;
    const text = readFileSync(file, "utf8");
    const ours = await command(docket("scrub"), { env, input: file, runs: 3 });
    const theirs = [];
    for (const [name, scan] of peers) theirs.push(`${name} ${rate((await scan(file)).cpu)}`);
    row("`docket scrub`, per CPU second", megabytes(bytes), `${rate(ours.cpu)} (${told(ours)})`, theirs.join("; "));
    row("The engine, on one thread", megabytes(bytes), rate(await timed(3, () => scrub(text))));
  }
  for (const size of [2e6, 2e7]) {
    const times = [];
    for (const [name, text] of Object.entries(hostile(size)))
      times.push({ name, time: await timed(1, () => scrub(text)) });
    const worst = times.sort((a, b) => b.time - a.time)[0];
    row(`The slowest of ${times.length} hostile inputs`, megabytes(size), `${ms(worst?.time ?? 0)} (${worst?.name})`);
  }
  writeFileSync(file, labelled.map(({ text }) => text).join("\n\n"));
  const reports = [];
  for (const [name, scan] of peers) reports.push({ name, found: (await scan(file)).found });
  for (const group of ["secret", "personal", "harmless"]) {
    const own = labelled.filter((each) => each.group === group);
    const share = (some: typeof own, removes: (each: (typeof own)[number]) => boolean): number =>
      (100 * some.filter((each) => removes(each) !== (group === "harmless")).length) / some.length;
    const ours = ({ text, value }: (typeof own)[number]): boolean => !scrub(text).text.includes(value);
    const [worst] = [...new Set(own.map(({ kind }) => kind))]
      .map((kind) => ({
        kind,
        share: share(
          own.filter((each) => each.kind === kind),
          ours,
        ),
      }))
      .sort((a, b) => a.share - b.share);
    const beside = reports.map(
      ({ name, found }) =>
        `${name} ${share(own, ({ value }) => found.some((each) => each.includes(value) || (each.length >= 12 && value.includes(each)))).toFixed(1)}%`,
    );
    row(
      `Held-out ${group} cases ${group === "harmless" ? "kept" : "removed"}`,
      `${own.length} cases`,
      `${share(own, ours).toFixed(1)}%; lowest kind ${worst?.share.toFixed(0)}% (${worst?.kind})`,
      beside.join("; "),
    );
  }
}
