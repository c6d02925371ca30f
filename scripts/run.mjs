// Runs a TypeScript script on a fresh clone: it installs the dependencies first if the lockfile is newer than they are.
import { spawn, spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  const { status } = spawnSync("npm ci --include=dev --no-audit --no-fund", { stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
}
const child = spawn(process.execPath, ["--import", "tsx", ...process.argv.slice(2)], { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
