import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { remoteWork } from "../../core/work/client";
import { scratchEnv } from "../../scripts/tools/processes";
import { makeSample } from "../../scripts/tools/sample";
import { type Bench, command, docket, ms, timed, told } from "../measure";
import { offline, PEERS } from "../peers";
import { Random } from "../random";
import { megabytes, turns, writeTranscript } from "../transcripts";

export async function run({ seed, folder, env: base, row }: Bench): Promise<void> {
  const random = new Random(seed);
  const [agentsview, ccusage] = [PEERS.agentsview(), PEERS.ccusage()];
  const envOf = (home: string): NodeJS.ProcessEnv => ({
    ...scratchEnv(home),
    NODE_EXTRA_CA_CERTS: base.NODE_EXTRA_CA_CERTS,
  });
  const fill = (home: string, sessions: number, cycles: number): { bytes: number; file: string } => {
    let [bytes, file] = [0, ""];
    for (let number = 0; number < sessions; number++) {
      const id = randomUUID();
      file = join(home, ".claude/projects", `p${number % 40}`, `${id}.jsonl`);
      bytes += writeTranscript(file, id, `/work/p${number % 40}`, turns(random, `/work/p${number % 40}`, cycles));
    }
    return { bytes, file };
  };
  for (const count of [50, 500, 5000]) {
    const home = join(folder, `home${count}`);
    const env = envOf(home);
    const { repo } = makeSample(home);
    const input = `${count} sessions, ${megabytes(fill(home, count, 8).bytes)}`;
    const first = await command(docket("sessions", "--json"), { env });
    if (JSON.parse(first.output).length !== count + 1) throw new Error("Some sessions were not indexed.");
    const usage = await command(offline(ccusage, "claude", "session", "--json", "--offline"), { env });
    const view = await command(offline("timeout", "60", agentsview, "sync"), {
      env: { ...env, AGENTSVIEW_NO_DAEMON: "1" },
      codes: [0, 124],
    });
    row(
      "First index (`docket sessions`)",
      input,
      told(first),
      `ccusage ${ms(usage.wall)}; agentsview ${view.wall > 59_000 ? "stopped at 60 s" : ms(view.wall)}`,
    );

    const { work, stop } = remoteWork(resolve("dist/worker.js"), { home: join(home, "editor") }, () => undefined);
    const places = { home, env: {}, platform: process.platform, extraFolders: [], repos: [] };
    const stalls = monitorEventLoopDelay({ resolution: 1 });
    stalls.enable();
    await work.sessions(places);
    const [rescan, blame] = [
      await timed(7, () => work.sessions(places)),
      await timed(7, () => work.locate(places, repo, { commit: "HEAD" })),
    ];
    stalls.disable();
    stop();
    row(
      "Unchanged rescan: editor's worker; command",
      input,
      `${ms(rescan)}; ${told(await command(docket("sessions", "--json"), { env, runs: 5 }))}`,
    );
    row(
      "Blame: editor's worker; command",
      input,
      `${ms(blame)}; ${told(await command(docket("blame", "HEAD", "--json"), { env, cwd: repo, runs: 5 }))}`,
    );
    row("Longest stall of the thread that calls the worker", input, ms(stalls.max / 1e6));
    rmSync(home, { recursive: true });
  }
  for (const cycles of [20, 200, 2000, 24_000]) {
    const home = join(folder, `one${cycles}`);
    const { bytes, file } = fill(home, 1, cycles);
    const [what, args] =
      cycles > 2000
        ? ["Index of one session", ["sessions"]]
        : ["`docket preview`", ["preview", file, "--exclude", "1", "--json"]];
    row(what, `${cycles} cycles, ${megabytes(bytes)}`, told(await command(docket(...args), { env: envOf(home) })));
  }
}
