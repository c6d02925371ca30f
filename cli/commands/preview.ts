import { buildPayload } from "../../core/consent/payload";
import { prepare } from "../../core/consent/prepare";
import { findRepeats } from "../../core/consent/repeats";
import type { Payload, SentStep } from "../../core/protocol/payload";
import { countsInWords } from "../../core/scrub/classes";
import { openSession } from "../../core/sessions/open";
import { plural } from "../../core/words";
import { print, printJson, UsageError, warn } from "../output";

interface Options {
  session?: string;
  exclude?: number[];
  toolOutput?: boolean;
  json?: boolean;
}

function stepLines(step: SentStep): string[] {
  if (step.kind === "note") return [`(${step.note})`];
  if (step.kind === "reply") return [step.text];
  return [
    `[${step.name}]${step.failed ? " failed" : ""}`,
    ...step.input.map(({ name, value }) => `  ${name}: ${value}`),
    ...(step.output === undefined ? [] : [`  output: ${step.output}`]),
  ];
}

function linesOf({ items, redactions }: Payload): string[] {
  let number = 0;
  const lines = items.flatMap((item) => {
    number += item.kind === "gap" ? item.count : 1;
    return item.kind === "gap"
      ? [`── ${plural(item.count, "cycle")} not shared`, ""]
      : [`── Cycle ${number}`, `> ${item.prompt}`, ...item.steps.flatMap(stepLines), ""];
  });
  return [...lines, `Removed: ${countsInWords(redactions).join(", ") || "nothing"}`];
}

export async function preview(
  file: string,
  { session: id, exclude = [], toolOutput = false, json }: Options,
): Promise<void> {
  const prepared = await prepare(await openSession({ file, id }, "text"));
  const { cycles, damage } = prepared;
  const excluded = new Set(exclude);
  const beyond = exclude.find((number) => number > cycles.length);
  if (beyond)
    throw new UsageError(`There is no cycle ${beyond} to exclude: the session has ${plural(cycles.length, "cycle")}.`);
  for (const where of damage) warn(`warning: the file is damaged at ${where}`);
  for (const [index, repeats] of excluded.size ? findRepeats(cycles).entries() : []) {
    for (const { from, outputOnly } of repeats) {
      if (!excluded.has(index + 1) && excluded.has(from) && (toolOutput || !outputOnly))
        warn(`warning: cycle ${index + 1} repeats text from cycle ${from}`);
    }
  }
  const payload = buildPayload(prepared, {
    ticked: cycles.filter((_, index) => !excluded.has(index + 1)).map((cycle) => cycle.id),
    toolOutput,
  });
  if (json) printJson(payload);
  else print(linesOf(payload));
}
