import { chmodSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { cached, fromConda, fromDebian, onPath, run } from "./install";
import { freePort, startProcess } from "./processes";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65_534;

/** The folder that holds `initdb` and `postgres`. */
export function postgresFolder(): string {
  const debian = (): string | undefined =>
    (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
      .map((version) => join(DEBIAN, version, "bin"))
      .find((bin) => existsSync(join(bin, "initdb")));
  const installed = onPath("initdb");
  return (
    debian() ??
    (installed && dirname(installed)) ??
    ((fromDebian("postgresql") && debian()) ||
      join(cached("postgresql", "Install PostgreSQL, or micromamba.", fromConda("postgresql")), "bin"))
  );
}

/** A throw-away server on loopback. PostgreSQL refuses to run as root. */
export async function startPostgres(): Promise<{ url: string; stop(): Promise<void> }> {
  const bin = postgresFolder();
  const data = mkdtempSync(join(tmpdir(), "docket-pg-"));
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: data } : {};
  if (user.uid) chownSync(data, NOBODY, NOBODY);
  chmodSync(data, 0o700);
  run(join(bin, "initdb"), ["-D", data, "-U", "docket", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"], {
    ...user,
    stdio: "pipe",
  });
  const port = await freePort();
  const args = [
    "-D",
    data,
    "-p",
    String(port),
    "-c",
    "listen_addresses=127.0.0.1",
    "-c",
    "unix_socket_directories=",
    "-c",
    "fsync=off",
  ];
  const server = await startProcess(join(bin, "postgres"), args, /ready to accept connections/, user);
  const stop = async (): Promise<void> => {
    await server.stop("SIGINT");
    rmSync(data, { recursive: true, force: true });
  };
  return { url: `postgres://docket@127.0.0.1:${port}`, stop };
}
