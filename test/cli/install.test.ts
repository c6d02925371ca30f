import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { scratchEnv, startHubProcess } from "../../scripts/tools/processes";
import { makeSample } from "../../scripts/tools/sample";
import { VSIX } from "../../scripts/tools/vsix";
import { scratch, write } from "../support/files";

const run = (cwd, command, ...args) =>
  execFileSync(command, args, {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    shell: process.platform === "win32" && command === "npm",
  });

/** A repository of the working tree, so that no build here touches the dist/ that other tests are running. */
function copyOfCheckout() {
  const folder = scratch();
  for (const file of run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"))
    if (existsSync(file)) cpSync(file, join(folder, file));
  run(folder, "git", "init", "-q");
  run(folder, "git", "add", ".");
  run(folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy");
  return folder;
}

async function checkInstalled(source) {
  const home = scratch();
  write(join(home, "package.json"), "{}");
  run(home, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  expect(run(home, "npm", "exec", "--no", "--", "docket", "--version").trim()).toBe(version);
  const [cli, env] = [join(home, "node_modules/docket/dist/cli.js"), scratchEnv(home)];
  const { repo } = makeSample(home);
  const docket = (...args) => spawnSync(process.execPath, [cli, ...args], { cwd: repo, env, encoding: "utf8" }).stdout;
  write(join(repo, "peryx.toml"), "prot = 1\n");
  expect(docket("lint", "peryx.toml")).toContain("unknown-key");
  expect(docket("blame", "HEAD")).toContain("Claude Code");
  const hub = await startHubProcess(join(home, "hub"), env, cli);
  onTestFinished(() => hub.stop());
  const page = await (await fetch(hub.ownerLink)).text();
  const styles = await fetch(hub.url + /href="([^"]+\.css[^"]*)"/.exec(page)[1]);
  expect([styles.status, styles.headers.get("content-type")]).toEqual([200, expect.stringContaining("text/css")]);
}

test("the .vsix is under 2 MB", () => expect(statSync(VSIX).size).toBeLessThan(2_000_000));

test("docket and its hub run when installed from the tarball", async () => {
  const folder = copyOfCheckout();
  cpSync("dist", join(folder, "dist"), { recursive: true });
  // npm builds even when told to ignore scripts, and this copy has nothing to build with.
  run(folder, "npm", "pkg", "delete", "scripts.prepare");
  run(folder, "npm", "pack");
  await checkInstalled(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".tgz")),
    ),
  );
}, 300_000);

test(
  "docket and its hub run when installed from a git URL",
  () => checkInstalled(`git+${pathToFileURL(copyOfCheckout())}`),
  600_000,
);
