import { stripVTControlCharacters } from "node:util";
import { RAW_FIDELITY_CLASSES } from "../scrub/classes";
import { strengthOf } from "../scrub/rules/names";
import { type Scrubbed, Scrubber } from "../scrub/scrubber";
import type { Cycle, Session, Step } from "../sessions/model";
import { envSecrets } from "./env-secrets";

export interface PrepareOptions {
  /** The repo whose `.env` values must go, beside those of the session's own folder. */
  root?: string | undefined;
  marked?: readonly string[] | undefined;
  teamPatterns?: readonly string[] | undefined;
  rawFidelity?: boolean | undefined;
}

type Lazy = () => Scrubbed;

/** A step whose texts are all of one kind: waiting to be scrubbed, or scrubbed. */
export type StepOf<Text> = { subagent?: true | undefined } & (
  | { kind: "reply"; text: Text }
  | {
      kind: "tool";
      name: Text;
      input: { name: Text; value: Text }[];
      output?: Text | undefined;
      failed?: true | undefined;
    }
  | Extract<Step, { kind: "note" }>
);

export interface PreparedCycle extends Pick<Cycle, "id" | "at" | "damaged"> {
  prompt: Scrubbed;
  steps: StepOf<Scrubbed>[];
}

/** A session with every secret taken out, from which any selection of cycles can be rendered. */
export interface Prepared {
  agent: string;
  cycles: PreparedCycle[];
  damage: string[];
}

const LONGEST_OUTPUT = 32_000;
const SHORT_OUTPUT = 2000;
const DATA_URL = /data:[\w/+.-]{1,60};base64,[A-Za-z0-9+/=]{200,}/g;

/** Copies a step field by field, so that nothing else on it can come along. */
export function mapStep<From, To>(
  step: StepOf<From>,
  text: (from: From) => To,
  output: (from: From) => To | undefined,
): StepOf<To> {
  const { subagent } = step;
  if (step.kind === "note") return { kind: "note", note: step.note, ...(subagent && { subagent }) };
  if (step.kind === "reply") return { kind: "reply", text: text(step.text), subagent };
  const name = text(step.name);
  const input = step.input.map((field) => ({ name: text(field.name), value: text(field.value) }));
  return {
    kind: "tool",
    name,
    input,
    output: step.output === undefined ? undefined : output(step.output),
    failed: step.failed,
    subagent,
  };
}

/** Cut after scrubbing: a cut made first could split a secret, and leave a half that no rule knows. */
function shortened(parts: Scrubbed): Scrubbed {
  let room = LONGEST_OUTPUT;
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string" && part.length > room)
      return [...parts.slice(0, index), `${part.slice(0, Math.max(0, room))}\n[The rest of this output is left out.]`];
    room -= typeof part === "string" ? part.length : 24;
  }
  return parts;
}

export async function prepare(session: Session, options: PrepareOptions = {}): Promise<Prepared> {
  const folders = new Set([options.root, session.cwd].filter((folder) => folder !== undefined));
  const scrubber = new Scrubber({
    secrets: [...folders].flatMap(envSecrets),
    marked: options.marked,
    keep: options.rawFidelity ? RAW_FIDELITY_CLASSES : undefined,
    teamPatterns: options.teamPatterns?.length
      ? (await import("../scrub/team-patterns")).teamPatterns(options.teamPatterns)
      : undefined,
  });
  const learn = (raw: string): Lazy => {
    const text = raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw;
    return scrubber.learn(text.includes(";base64,") ? text.replace(DATA_URL, "[embedded file left out]") : text);
  };
  const learnStep = (step: Step): StepOf<Lazy> => {
    if (step.kind !== "tool") return mapStep(step, learn, learn);
    const input = Object.entries(step.input).map(([name, value]) => ({ name, value }));
    // An argument's name can be all that marks its value as secret.
    for (const { name, value } of input) if (strengthOf(name)) scrubber.learn(JSON.stringify({ [name]: value }));
    // So can another argument, as when a browser is told which field to type in.
    if (input.every(({ value }) => value.length < 200) && input.some(({ value }) => /password/i.test(value)))
      scrubber.learn(JSON.stringify(step.input));
    // So can the command that printed it, or the file that it was read from.
    const field = /read|view/i.test(step.name) ? /path$/i : /^(?:command|cmd)$/;
    const source = input.find(({ name }) => field.test(name));
    if (source && !step.failed && step.output && step.output.length < SHORT_OUTPUT)
      learn(`${/path$/i.test(source.name) ? "cat " : ""}${source.value.slice(-400).trim()}\n${step.output}`);
    return mapStep({ ...step, input }, learn, learn);
  };
  for (const text of [session.cwd ?? "", ...session.unsent]) learn(text);
  const learned = session.cycles.map((cycle) => ({
    cycle,
    prompt: learn(cycle.prompt),
    steps: cycle.steps.map(learnStep),
  }));
  const cycles = learned.map(({ cycle: { id, at, damaged }, prompt, steps }) => ({
    id,
    at,
    damaged,
    prompt: prompt(),
    steps: steps.map((step) =>
      mapStep(
        step,
        (text) => text(),
        (output) => shortened(output()),
      ),
    ),
  }));
  return { agent: session.agent, cycles, damage: session.damage };
}
