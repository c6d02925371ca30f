import { basename, dirname, resolve } from "node:path";
import type { Candidate } from "../../core/incidents/attribute";
import { NO_SESSION } from "../../core/incidents/words";
import { sessionLabel } from "../../core/sessions/agents";
import { placesHere, workHere } from "../machine";
import { print, printJson } from "../output";

const shapeOf = ({ agent, id, file, confidence, cycles, evidence }: Candidate): object => ({
  agent,
  session: id,
  file,
  confidence,
  cycles,
  evidence,
});

export async function blame(target: string, { json }: { json?: boolean }): Promise<void> {
  const [, file, line] = /^(.+):(\d+)$/.exec(target) ?? [];
  const [cwd, locator] = file
    ? [dirname(resolve(file)), { file: basename(file), line: Number(line) }]
    : [".", { commit: target }];
  const { candidates, commit } = await workHere().locate(await placesHere(), cwd, locator);
  const [first, ...others] = candidates;
  if (json)
    printJson({
      ...(first
        ? shapeOf(first)
        : { agent: null, session: null, confidence: "none", cycles: [], evidence: [NO_SESSION] }),
      commit,
      others: others.map(shapeOf),
    });
  else if (!first) print([`Commit ${commit.slice(0, 7)}: ${NO_SESSION}`]);
  else
    print(
      candidates.flatMap((each) => [
        `${sessionLabel(each)}, ${each.confidence} confidence, cycle${each.cycles.length > 1 ? "s" : ""} ${each.cycles.join(", ")}`,
        ...[...each.evidence, each.file].map((text) => `  ${text}`),
      ]),
    );
}
