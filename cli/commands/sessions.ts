import { agentLabel } from "../../core/sessions/agents";
import { plural, utcTime } from "../../core/words";
import { placesHere, workHere } from "../machine";
import { print, printJson, warn } from "../output";

export async function sessions({ json }: { json?: boolean }): Promise<void> {
  const { sessions: found, problems } = await workHere().sessions(await placesHere());
  for (const { message } of problems) warn(`warning: ${message}`);
  if (json)
    printJson(
      found.map(({ agent, id, file, cycles, cwd, damaged, updatedAt }) => ({
        agent,
        id,
        file,
        cycles,
        cwd,
        damaged,
        updatedAt: new Date(updatedAt).toISOString(),
      })),
    );
  else if (found.length === 0) print(['No sessions were found. "docket doctor" shows where Docket looked.']);
  else
    print(
      found.map(
        ({ agent, cycles, file, id, updatedAt, damaged }) =>
          `${utcTime(updatedAt)}  ${agentLabel(agent).padEnd(12)}  ${plural(cycles, "cycle").padStart(10)}  ${file}${file.includes(id) ? "" : ` (${id})`}${damaged ? "  damaged" : ""}`,
      ),
    );
}
