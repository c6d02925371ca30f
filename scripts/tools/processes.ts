import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";

export interface Started {
  child: ChildProcess;
  /** All that it has printed so far. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a server in a process group of its own, and waits until it prints `ready`. */
export async function startProcess(
  command: string,
  args: string[],
  ready: RegExp,
  options: SpawnOptions = {},
): Promise<Started & { match: RegExpExecArray }> {
  const child = spawn(command, args, {
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  let output = "";
  const running = (): boolean => child.exitCode === null && child.signalCode === null;
  const kill = (signal: NodeJS.Signals = "SIGKILL"): void =>
    void (running() && child.pid && process.kill(process.platform === "win32" ? child.pid : -child.pid, signal));
  const onExit = (): void => kill();
  process.once("exit", onExit);
  const match = await new Promise<RegExpExecArray>((resolve, reject) => {
    let found: RegExpExecArray | null = null;
    const listen = (chunk: Buffer): void => {
      output = (output + chunk).slice(-1e6);
      found ??= ready.exec(output);
      if (found) resolve(found);
    };
    child.stdout?.on("data", listen);
    child.stderr?.on("data", listen);
    child
      .on("error", reject)
      .on("close", (code) => reject(new Error(`${command} ended with code ${code}:\n${output}`)));
  });
  const stop = async (signal?: NodeJS.Signals): Promise<void> => {
    const ended = running() && once(child, "exit");
    kill(signal);
    await ended;
    process.off("exit", onExit);
  };
  return { child, match, output: () => output, stop };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const LEADS_ELSEWHERE =
  /^(?:XDG_(?!RUNTIME|SESSION|CURRENT)|CLAUDE|CODEX|COPILOT|GEMINI|OPENCODE|CLINE|AIDER|VSCODE|DOCKET_(?!CACHE)|DATABASE_URL|PERYX_|GIT_|REPOOPS)/;

/** An environment in which nothing can find the real user's agents, editor profile or Docket state. */
export function scratchEnv(home: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !LEADS_ELSEWHERE.test(name));
  return {
    ...Object.fromEntries(kept),
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, "AppData"),
    LOCALAPPDATA: join(home, "AppData"),
    DOCKET_HOME: join(home, "docket"),
  };
}

export async function startHubProcess(
  data: string,
  env: NodeJS.ProcessEnv,
  cli = "dist/cli.js",
  port = 0,
): Promise<Started & { url: string; ownerLink: string }> {
  const started = await startProcess(
    process.execPath,
    [cli, "hub", "--port", String(port), "--data", data],
    /listening on (\S+)\n(?:.*link: (\S+))?/,
    { env },
  );
  return { ...started, url: started.match[1] as string, ownerLink: started.match[2] ?? "" };
}
