import type { Payload, SentCycle } from "../protocol/payload";
import type { Counts } from "../scrub/classes";
import { Placeholders } from "../scrub/placeholders";
import type { Scrubbed } from "../scrub/scrubber";
import { mapStep, type Prepared, type PreparedCycle } from "./prepare";

export interface Selection {
  /** The ticked ids rather than the unticked, so that a cycle recorded after the preview stays home. */
  ticked: readonly string[];
  toolOutput: boolean;
}

/** The exact bytes of a grant, and what the developer's history says about them. */
export interface Frozen {
  bytes: Uint8Array;
  sent: number[];
  untickedIds: string[];
  toolOutput: boolean;
  redactions: Counts;
}

export function renderCycle(cycle: PreparedCycle, toolOutput: boolean, fill: (text: Scrubbed) => string): SentCycle {
  return {
    kind: "cycle",
    prompt: fill(cycle.prompt),
    steps: cycle.steps.map((step) => mapStep(step, fill, (output) => (toolOutput ? fill(output) : undefined))),
  };
}

/** What leaves the machine. The preview, a grant, auto-grant and `docket preview` all come through here. */
export function buildPayload({ agent, cycles }: Prepared, selection: Selection): Payload {
  const ticked = new Set(selection.ticked);
  const placeholders = new Placeholders();
  const items: Payload["items"] = [];
  for (const cycle of cycles) {
    const last = items.at(-1);
    if (ticked.has(cycle.id)) items.push(renderCycle(cycle, selection.toolOutput, (text) => placeholders.fill(text)));
    else if (last?.kind === "gap") last.count++;
    else items.push({ kind: "gap", count: 1 });
  }
  return { version: 1, agent, items, redactions: placeholders.counts as Record<string, number> };
}

export function freeze(prepared: Prepared, selection: Selection): Frozen {
  const payload = buildPayload(prepared, selection);
  const ticked = new Set(selection.ticked);
  return {
    bytes: new TextEncoder().encode(JSON.stringify(payload)),
    sent: prepared.cycles.flatMap(({ id }, index) => (ticked.has(id) ? [index + 1] : [])),
    untickedIds: prepared.cycles.map(({ id }) => id).filter((id) => !ticked.has(id)),
    toolOutput: selection.toolOutput,
    redactions: payload.redactions,
  };
}
