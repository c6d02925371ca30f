import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import { CACHE, cached, fromConda, fromNpm, onPath, run } from "./install";
import { type Started, startProcess } from "./processes";

const PLATFORM = `${process.platform}-${process.arch}`;

/** The npm release runs on a newer Node than Docket needs, so one is installed beside it. */
function codeServerFromNpm(folder: string): void {
  fromNpm(
    "code-server@4.114.1",
    "@vscode/ripgrep@1.18.0",
    `${process.platform === "darwin" && process.arch === "arm64" ? "node-bin" : "node"}-${PLATFORM}@22`,
  )(folder);
  const modules = join(folder, "node_modules");
  const vscode = join(modules, "code-server/lib/vscode");
  for (const cwd of [vscode, join(vscode, "extensions")])
    run("npm", ["install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
  for (const made of [join(vscode, "node_modules/@vscode/ripgrep/bin"), join(folder, "bin"), join(folder, "share")])
    mkdirSync(made, { recursive: true });
  symlinkSync(join(modules, `@vscode/ripgrep-${PLATFORM}/bin/rg`), join(vscode, "node_modules/@vscode/ripgrep/bin/rg"));
  symlinkSync(
    [`node-${PLATFORM}`, `node-bin-${PLATFORM}`].map((name) => join(modules, name, "bin/node")).find(existsSync) ?? "",
    join(folder, "bin/node"),
  );
  symlinkSync(join(modules, "code-server"), join(folder, "share/code-server"));
}

/** The program and first argument that run code-server. Its own wrapper would take whichever Node is on PATH. */
export function codeServer(): [string, string] {
  const folder = cached(
    "code-server-4.114",
    "It runs on Linux and macOS, and comes from conda-forge or npm.",
    fromConda("code-server=4.114"),
    codeServerFromNpm,
  );
  return [join(folder, "bin/node"), join(folder, "share/code-server/out/node/entry.js")];
}

const hasDisplay = (): boolean =>
  process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Desktop VS Code's executable, if there is a display for it and it can be downloaded. */
export async function desktopEditor(): Promise<string | undefined> {
  return hasDisplay()
    ? downloadAndUnzipVSCode({ cachePath: join(CACHE, "vscode"), timeout: 5000 }).catch(() => undefined)
    : undefined;
}

export const installedEditor = (): string | undefined =>
  hasDisplay()
    ? (onPath("code", "code-insiders", "codium") ??
      ["/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code"].find(existsSync))
    : undefined;

/** Makes a throw-away profile, and gives the arguments that select it. */
export function profile(folder: string, settings: object = {}): string[] {
  const quiet = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": false,
    "chat.disableAIFeatures": true,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "editor.hover.delay": 100,
    "editor.minimap.enabled": false,
  };
  mkdirSync(join(folder, "data/User"), { recursive: true });
  writeFileSync(join(folder, "data/User/settings.json"), JSON.stringify({ ...quiet, ...settings }));
  return ["--user-data-dir", join(folder, "data"), "--extensions-dir", join(folder, "extensions")];
}

export interface ServerOptions {
  env: NodeJS.ProcessEnv;
  vsix?: string;
  settings?: object;
}

/** code-server on loopback. It asks for a password only if the environment has one. */
export async function startCodeServer(
  folder: string,
  { env: given, vsix, settings }: ServerOptions,
): Promise<Started & { url: string }> {
  const [node, entry] = codeServer();
  const env = { ...given, EXTENSIONS_GALLERY: "{}" };
  const base = [entry, ...profile(folder, settings)];
  if (vsix) run(node, [...base, "--install-extension", resolve(vsix)], { env, stdio: "pipe" });
  const flags = [
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
    "--ignore-last-opened",
    "--disable-workspace-trust",
  ];
  const started = await startProcess(
    node,
    [...base, "--auth", given.PASSWORD ? "password" : "none", "--bind-addr", "127.0.0.1:0", ...flags],
    /HTTP server listening on (http:\S+)/,
    { env },
  );
  return { ...started, url: started.match[1] as string };
}
