import { createHash, type Hash } from "node:crypto";
import type { Counts } from "../scrub/classes";
import type { Scrubbed } from "../scrub/scrubber";
import { renderCycle } from "./payload";
import type { Prepared, PreparedCycle } from "./prepare";
import { findRepeats, type Repeat } from "./repeats";
import type { Row } from "./tally";

export interface Preview {
  /** Names this exact content. A grant that quotes another digest is refused. */
  digest: string;
  rows: Row[];
  damage: string[];
}

/** A placeholder's number depends on what is ticked, so outside a payload it has none. */
function unnumbered(parts: Scrubbed, counts: Counts = {}): string {
  let text = "";
  for (const part of parts) {
    if (typeof part !== "string") counts[part.class] = (counts[part.class] ?? 0) + 1;
    text += typeof part === "string" ? part : `[REDACTED:${part.class}]`;
  }
  return text;
}

const oneLine = (text: string, most: number): string => text.slice(0, most).replace(/\s+/g, " ").trim();

/** A prepared session, with what the inbox needs to list, count and search it. */
export class PreviewedSession {
  readonly preview: Preview;
  readonly repeats: Repeat[][];
  /** Each cycle as JSON, without and with its tool output. */
  private readonly searchable: [string, string][] = [];

  constructor(readonly prepared: Prepared) {
    const digest = createHash("sha256");
    this.repeats = findRepeats(prepared.cycles);
    const rows = prepared.cycles.map((cycle, index) => this.rowOf(cycle, index, digest));
    this.preview = { digest: digest.digest("hex"), rows, damage: prepared.damage };
  }

  search(query: string, toolOutput: boolean): string[] {
    const pattern = new RegExp(
      JSON.stringify(query.trim())
        .slice(1, -1)
        .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
      "i",
    );
    return this.preview.rows
      .filter((_, index) => pattern.test(this.searchable[index]?.[Number(toolOutput)] ?? ""))
      .map(({ id }) => id);
  }

  private rowOf(cycle: PreparedCycle, index: number, digest: Hash): Row {
    const searchable: [string, string] = ["", ""];
    const [plain, withOutput] = [false, true].map((toolOutput) => {
      const redactions: Counts = {};
      const texts: string[] = [];
      // The frame is measured with its texts left empty, so that each text is encoded only once.
      const collect = (parts: Scrubbed): string => {
        texts.push(unnumbered(parts, redactions));
        return "";
      };
      const frame = JSON.stringify(renderCycle(cycle, toolOutput, collect));
      const json = JSON.stringify(texts);
      searchable[Number(toolOutput)] = json;
      // The frame holds what is sent beside the texts: notes, and which calls failed.
      if (toolOutput) digest.update(cycle.id).update(frame).update(json);
      const numbers = Object.values(redactions).reduce((sum, count) => sum + count * 3, 0);
      return { bytes: frame.length + Buffer.byteLength(json) - texts.length * 3 + numbers, redactions };
    }) as [Row["plain"], Row["plain"]];
    this.searchable.push(searchable);
    return {
      id: cycle.id,
      number: index + 1,
      title: oneLine(unnumbered(cycle.prompt), 240),
      at: cycle.at,
      toolCalls: cycle.steps.filter((step) => step.kind === "tool").length,
      damaged: cycle.damaged ?? false,
      plain,
      withOutput,
      repeats: (this.repeats[index] ?? []).map(({ from, outputOnly, passages }) => ({
        from,
        outputOnly,
        excerpt: oneLine(passages[0] ?? "", 120),
      })),
    };
  }
}
