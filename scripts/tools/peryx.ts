import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cached, fromPyPi, inVenv, onPath } from "./install";
import { freePort, type Started, startProcess } from "./processes";

const VERSION = "2026.1010.0";
const SIMPLE_JSON = "application/vnd.pypi.simple.v1+json";

export const peryxPath = (): string =>
  onPath("peryx") ??
  inVenv(cached(`peryx-${VERSION}`, "It needs Python 3 with pip.", fromPyPi(`peryx==${VERSION}`)), "peryx");

export interface StubFile {
  filename: string;
  size?: number;
  "upload-time"?: string;
}

export function projectPage(name: string, files: StubFile[], origin = "http://127.0.0.1:1"): object {
  return {
    meta: { "api-version": "1.0" },
    name,
    files: files.map((file, index) => ({
      ...file,
      url: `${origin}/files/${file.filename}`,
      hashes: { sha256: Buffer.from(`${index}${file.filename}`.padEnd(32)).toString("hex", 0, 32) },
    })),
  };
}

/** A package index on loopback that lists what `filesOf` gives. */
export async function startUpstream(
  filesOf: (name: string, prefix: string) => StubFile[] | undefined,
): Promise<{ origin: string; asked: string[]; stop(): void }> {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    const [, prefix = "", name = ""] = request.url?.split("/") ?? [];
    const files = filesOf(name, prefix);
    asked.push(request.url ?? "");
    response
      .writeHead(files ? 200 : 404, { "content-type": SIMPLE_JSON })
      .end(files && JSON.stringify(projectPage(name, files, origin)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, asked, stop: () => void server.close().closeAllConnections() };
}

/** A real Peryx on loopback. `indexes` must hold at least one, or it would use its built-in ones, which are public. */
export class Peryx {
  readonly folder: string = mkdtempSync(join(tmpdir(), "docket-peryx-"));
  url = "";
  private process: Started | undefined;

  async start(indexes: string): Promise<this> {
    if (!indexes.includes("[[index]]")) throw new Error("A test's Peryx must list its own indexes.");
    this.url ||= `http://127.0.0.1:${await freePort()}`;
    writeFileSync(
      join(this.folder, "peryx.toml"),
      `host = "127.0.0.1"\nport = ${new URL(this.url).port}\ndata_dir = "data"\n${indexes}`,
    );
    this.process = await startProcess(peryxPath(), ["serve", "-c", "peryx.toml"], /listening/i, { cwd: this.folder });
    for (let tries = 0; tries < 100 && !(await fetch(`${this.url}/+health`).catch(() => undefined)); tries++)
      await sleep(50);
    return this;
  }

  /** The files that an index serves for a project, or the status and rule of its refusal. */
  async page(route: string, name: string): Promise<{ status: number; files: string[]; rule?: string }> {
    const response = await fetch(`${this.url}/${route}/simple/${name}/`, { headers: { accept: SIMPLE_JSON } });
    const body = await response.json().catch(() => ({}));
    return {
      status: response.status,
      files: body.files?.map((file: StubFile) => file.filename) ?? [],
      rule: body.rule,
    };
  }

  async stop(): Promise<void> {
    await this.process?.stop("SIGTERM");
  }

  async remove(): Promise<void> {
    await this.process?.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
