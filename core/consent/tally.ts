import { addCounts, type Counts } from "../scrub/classes";

export interface Load {
  bytes: number;
  redactions: Counts;
}

/** One cycle as the inbox lists it. Every text here has been scrubbed. */
export interface Row {
  id: string;
  /** Counted from 1. */
  number: number;
  title: string;
  at?: number | undefined;
  toolCalls: number;
  damaged: boolean;
  plain: Load;
  withOutput: Load;
  repeats: { from: number; outputOnly: boolean; excerpt: string }[];
}

export interface Tally extends Load {
  cycles: number;
  /** For each ticked row that repeats text of unticked ones, those repeats. */
  warnings: Map<string, Row["repeats"]>;
}

/** The figures on and around the Grant button. It runs at every tick. */
export function tally(rows: readonly Row[], unticked: ReadonlySet<string>, toolOutput: boolean): Tally {
  const total: Tally = { cycles: 0, bytes: 0, redactions: {}, warnings: new Map() };
  for (const row of rows) {
    if (unticked.has(row.id)) continue;
    const load = toolOutput ? row.withOutput : row.plain;
    total.cycles++;
    total.bytes += load.bytes;
    addCounts(total.redactions, load.redactions);
    const leaking = row.repeats.filter(
      ({ from, outputOnly }) => (toolOutput || !outputOnly) && unticked.has(rows[from - 1]?.id ?? ""),
    );
    if (leaking.length) total.warnings.set(row.id, leaking);
  }
  return total;
}
