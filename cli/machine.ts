import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { docketHome } from "../core/home";
import { gitOrNothing } from "../core/incidents/git";
import { inParallel } from "../core/sessions/parallel";
import type { Places } from "../core/sessions/reader";
import { Work } from "../core/work/work";

export async function placesHere(): Promise<Places> {
  const { env, platform } = process;
  const repo = await gitOrNothing(".", "rev-parse", "--show-toplevel");
  return {
    home: homedir(),
    env,
    platform,
    extraFolders: env.DOCKET_SESSION_FOLDERS?.split(delimiter).filter(Boolean) ?? [],
    repos: repo ? [repo] : [],
  };
}

/** It shares the editor's index, and shows progress when someone is watching. */
export function workHere(): Work {
  // Node waits at exit for WebAssembly that is still being optimised, which takes longer than a whole command.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  let shown = -1;
  return new Work(
    docketHome(),
    (event) => {
      if (event.type !== "indexing" || !process.stderr.isTTY) return;
      const percent = Math.floor((100 * event.done) / event.total);
      if (percent !== shown) process.stderr.write(percent < 100 ? `\rIndexing sessions: ${percent}%` : "\r\x1b[K");
      shown = percent;
    },
    inParallel(join(__dirname, "worker.js")),
  );
}
