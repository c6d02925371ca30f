import { join } from "node:path";
import { cached, fromConda, fromNpm, fromPyPi, inVenv, run } from "../scripts/tools/install";

const python = (name: string, version: string, program = name): string =>
  inVenv(cached(`${name}-${version}`, "It needs Python 3 with pip.", fromPyPi(`${name}==${version}`)), program);

const go = (name: string, module: string, version: string): string =>
  join(
    cached(`${name}-${version}`, "It needs Go.", (folder) =>
      run("go", ["install", `${module}@v${version}`], { env: { ...process.env, GOBIN: folder } }),
    ),
    name,
  );

/** Each gives the program's path, installing its pinned release from its makers' package at first use. */
export const PEERS = {
  taplo: (): string =>
    join(cached("taplo-0.10.0", "It comes from conda-forge.", fromConda("taplo=0.10.0")), "bin/taplo"),
  tombi: (): string => python("tombi", "1.11.3"),
  kingfisher: (): string => python("kingfisher-bin", "2.14.0", "kingfisher"),
  agentsview: (): string => python("agentsview", "0.46.1"),
  ccusage: (): string =>
    join(cached("ccusage-20.0.24", "It comes from npm.", fromNpm("ccusage@20.0.24")), "node_modules/.bin/ccusage"),
  gitleaks: (): string => go("gitleaks", "github.com/zricethezav/gitleaks/v8", "8.30.1"),
  betterleaks: (): string => go("betterleaks", "github.com/betterleaks/betterleaks", "1.10.1"),
};

/** A command with no network at all. Where that cannot be arranged, it fails rather than runs. */
export const offline = (...command: string[]): [string, string[]] => ["unshare", ["-rn", ...command]];
