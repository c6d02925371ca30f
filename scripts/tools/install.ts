import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";

/** Tests run with a scratch HOME, so the first process fixes the cache's place for those that it starts. */
process.env.DOCKET_CACHE ??= join(homedir(), ".cache", "docket-dev");
export const CACHE: string = process.env.DOCKET_CACHE;

export const onPath = (...names: string[]): string | undefined =>
  names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;

export function run(command: string, args: string[], options: SpawnSyncOptions = {}): void {
  const { status, error } = spawnSync(command, args, {
    stdio: "inherit",
    shell: process.platform === "win32" && command === "npm",
    ...options,
  });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed${error ? `: ${error.message}` : ""}`);
}

/** A folder in the cache, filled once by the first way that works. If none does, the error names what is missing. */
export function cached(name: string, advice: string, ...ways: ((folder: string) => void)[]): string {
  const folder = join(CACHE, name);
  const done = join(folder, ".installed");
  if (existsSync(done)) return folder;
  const failures: string[] = [];
  for (const way of ways) {
    console.log(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(CACHE, { recursive: true });
    try {
      way(folder);
      writeFileSync(done, "");
      return folder;
    } catch (error) {
      failures.push((error as Error).message);
    }
  }
  throw new Error(`Could not get ${name}. ${advice}\n${failures.join("\n")}`);
}

export const fromConda =
  (spec: string) =>
  (folder: string): void =>
    run(onPath("micromamba", "mamba", "conda") ?? "micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      folder,
      "--override-channels",
      "-c",
      "conda-forge",
      spec,
    ]);

export const fromPyPi =
  (...specs: string[]) =>
  (folder: string): void => {
    run(onPath("python3", "python") ?? "python3", ["-m", "venv", folder]);
    run(inVenv(folder, "python"), ["-m", "pip", "install", "-q", "--only-binary", ":all:", ...specs]);
  };

export const fromNpm =
  (...specs: string[]) =>
  (folder: string): void => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), "{}");
    run("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts", ...specs], { cwd: folder });
  };

export const inVenv = (folder: string, name: string): string =>
  process.platform === "win32" ? join(folder, "Scripts", `${name}.exe`) : join(folder, "bin", name);

/** Installs Debian packages if this is root on a system that has them. */
export function fromDebian(...packages: string[]): boolean {
  if (process.getuid?.() !== 0 || !onPath("apt-get")) return false;
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  run("apt-get", ["update", "-qq"], options);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], options);
  return true;
}
