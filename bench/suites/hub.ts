import { randomBytes } from "node:crypto";
import { connect } from "node:net";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { sha256 } from "../../core/protocol/ids";
import type { SyncRequest } from "../../core/protocol/wire";
import { openStore } from "../../hub/open";
import type { Store } from "../../hub/store";
import { startPostgres } from "../../scripts/tools/postgres";
import { startHubProcess, startProcess } from "../../scripts/tools/processes";
import { OWNER } from "../../scripts/tools/sample";
import { Visitor } from "../../scripts/tools/visitor";
import { type Bench, median, ms, peakOf, timed } from "../measure";
import { Random } from "../random";

const BARE = "out/bare-route.cjs";

async function fill(store: Store, random: Random, count: number): Promise<void> {
  await store.write(async ({ db, now }) => {
    for (let from = 0; from < count; from += 500) {
      const ids = Array.from({ length: 500 }, (_, at) => (from + at).toString(16).padStart(24, "0"));
      await db
        .insertInto("members")
        .values(ids.map((id) => ({ id, name: id, email: id, role: "member" })))
        .execute();
      await db
        .insertInto("devices")
        .values(
          ids.map((id) => ({
            id,
            member_id: id,
            name: id,
            public_key: id,
            token_hash: sha256(id),
            delegation: 1,
            auto_grant: 0,
            log_seq: 2,
            log_hash: id,
            linked_at: now,
          })),
        )
        .execute();
      const facts = (): { repo: string; severity: number; times_seen: number; seen_at: number } => ({
        repo: `example.com/r${random.below(50)}`,
        severity: random.below(4),
        times_seen: 1 + random.below(40),
        seen_at: now - random.below(3e10),
      });
      await db
        .insertInto("incidents")
        .values(
          ids.map((id) => ({
            id,
            ...facts(),
            opened_at: now,
            member_id: id,
            device_id: id,
            standing: 4,
            agent_session: 1,
            confidence: "high",
          })),
        )
        .execute();
    }
  });
}

/** Polls a second, from 32 connections that each wait for an answer. Every answer must be a 200. */
async function pollRate(url: string, body: string, token: () => string, seconds: number): Promise<number> {
  const end = performance.now() + seconds * 1000;
  let answered = 0;
  const connection = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", reject);
      const send = (): boolean =>
        socket.write(
          `POST /api/v1/sync HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer ${token()}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
        );
      socket.on("connect", send).on("data", (chunk) => {
        if (chunk[0] === 72 && chunk.toString("latin1", 9, 12) !== "200") reject(new Error(chunk.toString()));
        if (chunk.at(-1) !== 125) return;
        answered++;
        if (performance.now() < end) send();
        else socket.end(resolve);
      });
    });
  await Promise.all(Array.from({ length: 32 }, connection));
  return Math.round(answered / seconds);
}

export async function run({ seed, folder, env: scratch, row }: Bench): Promise<void> {
  const random = new Random(seed);
  buildSync({
    entryPoints: ["bench/bare-route.ts"],
    outfile: BARE,
    bundle: true,
    platform: "node",
    external: ["libsql", "pg"],
  });
  const postgres = await startPostgres();
  for (const [name, count] of [
    ["SQLite", 1000],
    ["SQLite", 10_000],
    ["SQLite", 100_000],
    ["PostgreSQL", 100_000],
  ] as const) {
    const data = join(folder, `${name}${count}`);
    const env = {
      ...scratch,
      DOCKET_MASTER_KEY: randomBytes(32).toString("base64"),
      ...(name === "PostgreSQL" && { DATABASE_URL: `${postgres.url}/postgres` }),
    };
    const hub = await startHubProcess(data, env);
    const owner = new Visitor(hub.url);
    await owner.visit(hub.ownerLink, { ...OWNER, team: "Bench", password: random.text(20) });
    const store = await openStore(data, env);
    await fill(store, random, count);
    const before = await store.team();
    const idle: SyncRequest = {
      logHead: { seq: 2, hash: "" },
      since: 2,
      auditHead: store.headOf(before),
      delegation: true,
      autoGrant: false,
      reports: [],
      received: [],
      closed: [],
    };
    const bare = await startProcess(process.execPath, [BARE, data], /listening on (\S+)/, { env });
    const token = (): string => random.below(count).toString(16).padStart(24, "0");
    const [ours, floor]: [number[], number[]] = [[], []];
    // In turns, so that a slow spell of the machine falls on both. The first round warms them up.
    for (let round = 0; round < 8; round++) {
      ours.push(await pollRate(hub.url, JSON.stringify(idle), token, 1));
      floor.push(await pollRate(bare.match[1] as string, JSON.stringify(idle), token, 1));
    }
    const input = `${name}, ${count} devices and incidents`;
    row(
      "Idle polls a second",
      input,
      `${median(ours.slice(1))}, ${peakOf(hub.child.pid).toFixed(0)} MB`,
      `bare route ${median(floor.slice(1))}`,
    );
    const pages = [];
    for (const query of [
      "",
      "sort=severity",
      "sort=seen&severity=critical",
      "repo=example.com/r7&sort=seen",
      "transcript=granted",
      "page=200",
    ])
      pages.push(await timed(7, () => owner.visit(`/cases?${query}`)));
    row(
      "The queue: first page; slowest of five other views",
      input,
      `${ms(pages[0] ?? 0)}; ${ms(Math.max(...pages.slice(1)))}`,
    );
    await Promise.all([bare.stop(), hub.stop(), store.db.destroy()]);
  }
  await postgres.stop();
}
