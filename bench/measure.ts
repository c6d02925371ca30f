import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

export const CLI: string = resolve("dist/cli.js");

export interface Bench {
  seed: number;
  /** A scratch folder, which is also HOME in `env`. */
  folder: string;
  env: NodeJS.ProcessEnv;
  row(what: string, input: string, docket: string, beside?: string): void;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
export const ms = (time: number): string =>
  time >= 1000 ? `${(time / 1000).toFixed(2)} s` : `${time.toFixed(time < 10 ? 1 : 0)} ms`;

/** The median of some runs, in milliseconds. */
export async function timed(runs: number, action: (run: number) => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const started = performance.now();
    await action(run);
    times.push(performance.now() - started);
  }
  return median(times);
}

/** CPU milliseconds that a process has used, or with `children` that its finished children have. */
export function cpuOf(pid: number | string, children = false): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[children ? 13 : 11]) + Number(fields[children ? 14 : 12])) * 10;
}

export function peakOf(pid: number | undefined): number {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

export interface Run {
  wall: number;
  cpu: number;
  peak: number;
  output: string;
}

export const told = ({ wall, peak }: Run): string => `${ms(wall)}, ${peak.toFixed(0)} MB`;

/** Runs a whole process, and gives the run of median wall time. An exit code other than `codes` is an error. */
export async function command(
  [program, args]: [string, string[]],
  options: SpawnOptions & { input?: string; runs?: number; codes?: number[] },
): Promise<Run> {
  const { input, runs = 1, codes = [0] } = options;
  const results: Run[] = [];
  for (let run = 0; run < runs; run++) {
    const stdin = input && existsSync(input) ? openSync(input, "r") : "ignore";
    const [started, cpu] = [performance.now(), cpuOf("self", true)];
    const child = spawn(program, args, { ...options, stdio: [stdin, "pipe", "pipe"] });
    const [chunks, errors]: [Buffer[], Buffer[]] = [[], []];
    let peak = 0;
    const watch = setInterval(() => {
      peak = Math.max(peak, peakOf(child.pid));
    }, 5);
    child.stdout?.on("data", (chunk) => chunks.push(chunk));
    child.stderr?.on("data", (chunk) => errors.push(chunk));
    const [code] = await once(child, "close").finally(() => clearInterval(watch));
    const wall = performance.now() - started;
    if (stdin !== "ignore") closeSync(stdin);
    if (!codes.includes(code))
      throw new Error(
        `${program} ${args.join(" ")} ended with ${code}: ${Buffer.concat(errors).toString().slice(-600)}`,
      );
    results.push({ wall, cpu: cpuOf("self", true) - cpu, peak, output: Buffer.concat(chunks).toString() });
  }
  return results.sort((a, b) => a.wall - b.wall)[runs >> 1] as Run;
}

export const docket = (...args: string[]): [string, string[]] => [process.execPath, [CLI, ...args]];
