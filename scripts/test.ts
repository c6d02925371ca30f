import { spawnSync } from "node:child_process";
import { browserPath } from "./tools/browser";
import { codeServer } from "./tools/editor";
import { peryxPath } from "./tools/peryx";
import { postgresFolder } from "./tools/postgres";
import { buildVsix } from "./tools/vsix";

// Whatever cannot be had stops the run here, by name. No test is ever skipped for want of it.
for (const get of [browserPath, codeServer, postgresFolder, peryxPath]) get();
await buildVsix();
const args = process.argv.length > 2 ? process.argv.slice(2) : ["--project=!shared"];
process.exitCode =
  spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...args], { stdio: "inherit" }).status ?? 1;
