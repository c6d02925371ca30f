import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { SAMPLE_REASON, SAMPLE_REPO } from "../core/sample/story";
import { desktopEditor, installedEditor, profile, startCodeServer } from "./tools/editor";
import { run } from "./tools/install";
import { type Started, scratchEnv, startHubProcess } from "./tools/processes";
import { DEVELOPER, makeSample, OWNER } from "./tools/sample";
import { Visitor } from "./tools/visitor";
import { buildVsix } from "./tools/vsix";

const vsix = resolve(await buildVsix());
const home = realpathSync(mkdtempSync(join(tmpdir(), "docket-")));
const env = {
  ...scratchEnv(home),
  DOCKET_SAMPLE: "1",
  XAUTHORITY: process.env.XAUTHORITY ?? join(homedir(), ".Xauthority"),
};
const { repo, commit } = makeSample(home);
for (const name of ["peryx.toml", "requirements.txt"]) copyFileSync(join("media/sample", name), join(repo, name));
const hub = await startHubProcess(join(home, "hub"), env);
const running: Started[] = [hub];
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, async () => {
    await Promise.all(running.map((each) => each.stop()));
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    process.exit();
  });
}

// The sample team is made through the hub's own pages.
const password = randomBytes(9).toString("base64url");
const [owner, developer] = [new Visitor(hub.url), new Visitor(hub.url)];
await owner.visit(hub.ownerLink, { ...OWNER, team: "Sample team", password });
await developer.visit(await owner.shownOnce("/invitations", { email: DEVELOPER.email, role: "member" }), {
  ...DEVELOPER,
  password,
});
const incident = await owner.visit("/cases", { repo: SAMPLE_REPO, severity: "high", commit });
const ownerLink = await owner.shownOnce("/invitations", { email: "you@example.com", role: "owner" });

async function offerLinkCode(): Promise<void> {
  mkdirSync(join(home, "docket"), { recursive: true, mode: 0o700 });
  writeFileSync(
    join(home, "docket/sample-link.json"),
    JSON.stringify({
      hub: hub.url,
      policy: join(repo, "peryx.toml"),
      decisions: resolve("media/sample/decisions.json"),
      code: await developer.shownOnce("/me/link-code"),
    }),
  );
}
await offerLinkCode();

const downloaded = (): Promise<string | undefined> =>
  desktopEditor().then((path) => path && resolveCliPathFromVSCodeExecutablePath(path));
const desktop = process.argv.includes("--browser") ? undefined : (installedEditor() ?? (await downloaded()));
let editor = "a new VS Code window";
if (desktop) {
  const shell = process.platform === "win32";
  const [command, args] = [shell ? `"${desktop}"` : desktop, profile(join(home, "editor"))];
  run(command, [...args, "--install-extension", vsix], { env, shell });
  spawn(command, [...args, "--disable-workspace-trust", "--use-inmemory-secretstorage", "--new-window", repo], {
    env,
    shell,
    stdio: "ignore",
  });
} else {
  const server = await startCodeServer(join(home, "editor"), { env, vsix });
  running.push(server);
  editor = `${server.url}?folder=${repo}`;
}
console.log(`
Editor, as the developer:  ${editor}
Join the hub as an owner:  ${ownerLink}
Or sign in to the hub as ${OWNER.email} or ${DEVELOPER.email} with the password ${password}

Once the editor is open, it links itself, finds the sample session and gets a request.
It also opens a sample policy: hover its rules to see what a real Peryx decided.
Ctrl+C stops everything and deletes the sample.`);

// The owner can ask only after the developer's machine has attributed the case. A link code lasts ten minutes.
for (let second = 1; !(await owner.visit(incident)).includes("Ask for the transcript"); second++) {
  await sleep(1000);
  if (second % 500 === 0) await offerLinkCode();
}
await owner.visit(`${incident}/asks`, { reason: SAMPLE_REASON });
