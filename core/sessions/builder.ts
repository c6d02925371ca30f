import { DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { commandsOf, editsOf } from "./edits";
import { isObject, type Json, parsed } from "./json";
import type { Cycle, Edit, Note, RecordedEdit, Session, SessionKey, Step } from "./model";

/** `text` keeps the transcript. `edits` keeps only what attribution needs, so memory stays small on any file. */
export type Depth = "text" | "edits";

const MOST_TEXT = 512 << 20;
const MADE_COMMIT = /\[[^\]\s]{1,200}(?: HEAD| \(root-commit\))? ([0-9a-f]{7,40})\] /g;
const NOT_RUN = /reject|denied|declin|cancel|abort|blocked|want to proceed|no such file|read-only|syntax error/i;
const COMMITS = /\bgit\b[^\n]*\b(?:commit|cherry-pick|revert)\b/;

type ToolStep = Extract<Step, { kind: "tool" }>;

interface Call {
  cycle: number;
  step?: ToolStep;
  edits?: (RecordedEdit & { failed?: true })[];
  commits?: boolean;
}

/** Every reader says what happened through this, so that all give the same shape and obey the same allow-list. */
export class SessionBuilder {
  cwd: string | undefined;
  /** Of the agent, or of its format. */
  version: string | undefined;
  /** When the record being read was written. */
  at: number | undefined;
  /** The open cycle stands for a lost prompt and holds nothing yet, so further damage can share it. */
  onlyDamage = false;
  private replied = false;
  private readonly cycles: Cycle[] = [];
  private readonly edits: NonNullable<Call["edits"]> = [];
  private readonly commits: string[] = [];
  private readonly damage: string[] = [];
  private readonly unsent: string[] = [];
  private readonly calls = new Map<string, Call>();
  private readonly ids = new Map<string, number>();
  private current = -1;
  private subagent = false;
  private size = 0;

  constructor(
    readonly key: SessionKey,
    readonly depth: Depth,
  ) {}

  has(callId: string): boolean {
    return this.calls.has(callId);
  }

  /** Opens a cycle. Without an id from the agent, the prompt's text names it. */
  prompt(text: string, id?: string): void {
    if (this.subagent) return;
    this.onlyDamage = false;
    const name = id || sha256(text).slice(0, 16);
    const repeat = this.ids.get(name) ?? 0;
    this.ids.set(name, repeat + 1);
    const prompt = this.depth === "text" ? this.kept(text) : "";
    this.current = this.cycles.push({ id: repeat ? `${name}#${repeat}` : name, prompt, at: this.at, steps: [] }) - 1;
  }

  reply(text: string): void {
    this.replied ||= text !== "";
    if (text) this.onlyDamage = false;
    if (this.depth === "text" && text.trim()) this.add({ kind: "reply", text: this.kept(text) });
  }

  /** Arguments that arrive as JSON inside a string are decoded, so that the scrubber sees what the tool saw. */
  call(id: string, name: string, rawInput: unknown, edits?: Edit[]): void {
    if (this.calls.has(id) || this.current < 0) return;
    this.onlyDamage = false;
    const decoded = typeof rawInput === "string" ? parsed(rawInput) : rawInput;
    const input: Json = isObject(decoded) ? decoded : rawInput === undefined ? {} : { input: rawInput };
    const call: Call = { cycle: this.current };
    const made = edits ?? editsOf(name, input);
    if (made.length) {
      call.edits = made.map((edit) => ({ ...edit, cycle: this.current + 1, at: this.at }));
      this.edits.push(...call.edits);
    }
    call.commits = [...commandsOf(input), input.input].some(
      (command) => typeof command === "string" && COMMITS.test(command),
    );
    if (this.depth === "text") {
      const fields = Object.entries(input)
        .filter(([, value]) => value !== undefined)
        .map(([field, value]) => [field, this.kept(typeof value === "string" ? value : JSON.stringify(value))]);
      call.step = { kind: "tool", name, input: Object.fromEntries(fields) };
      this.add(call.step);
    }
    if (id) this.calls.set(id, call);
  }

  /** Goes to the call's own cycle, whenever it arrives. */
  result(id: string, output: string, failed = false): void {
    const call = this.calls.get(id);
    if (!call) {
      this.withhold(output);
      return;
    }
    if (call.commits) for (const match of output.matchAll(MADE_COMMIT)) this.madeCommit(match[1] as string);
    // A command that ends badly, as when a test fails, has usually written its file first.
    for (const edit of failed ? (call.edits ?? []) : [])
      if (edit.path || NOT_RUN.test(output.slice(0, 400))) edit.failed = true;
    if (!call.step) return;
    if (output) call.step.output = this.kept(call.step.output ? `${call.step.output}\n${output}` : output);
    if (failed) call.step.failed = true;
  }

  /** Whether attribution needs this call's result. */
  awaits(id: string): boolean {
    const call = this.calls.get(id);
    return Boolean(call?.edits || call?.commits);
  }

  madeCommit(hash: string): void {
    this.commits.push(Buffer.from(hash).toString());
  }

  note(note: Note): void {
    if (this.depth === "text") this.add({ kind: "note", note });
  }

  /** Text that is not part of any cycle. It is never sent, but a secret in it is removed from what is. */
  withhold(text: string): void {
    if (this.depth === "text" && text) this.unsent.push(this.kept(text));
  }

  /**
   * A record that could not be read. If it may have been a prompt, what follows gets a cycle of its own:
   * merging it into the one before would send it under the wrong tick.
   */
  damaged(where: string, mayBePrompt: boolean): void {
    this.damage.push(where);
    if (mayBePrompt && !this.onlyDamage && !this.subagent) {
      this.prompt("", `damaged:${where}`);
      this.onlyDamage = true;
    }
    const cycle = this.cycles[this.current];
    if (!cycle) return;
    cycle.damaged = true;
    this.note("damaged");
  }

  /** From here to the next prompt, records belong to the cycle that made this call. */
  resume(callId: string): void {
    this.onlyDamage = false;
    this.current = this.calls.get(callId)?.cycle ?? this.current;
  }

  /** Reads a sub-agent's work into the cycle that launched it. Work that no known call launched is left out. */
  within(callId: string, read: () => void): boolean {
    const call = this.calls.get(callId);
    if (!call) return false;
    const outer = [this.current, this.subagent] as const;
    [this.current, this.subagent] = [call.cycle, true];
    read();
    [this.current, this.subagent] = outer;
    return true;
  }

  finish(): Session {
    const { key, cwd, version, cycles, commits, damage, unsent } = this;
    return {
      ...key,
      cwd,
      version,
      unrecognised: this.replied && cycles.length === 0,
      cycles,
      edits: this.edits.filter((edit) => !edit.failed),
      commits,
      damage,
      unsent,
    };
  }

  private add(step: Step): void {
    if (this.subagent) step.subagent = true;
    const cycle = this.cycles[this.current];
    if (cycle) cycle.steps.push(step);
    else if (step.kind === "reply") this.unsent.push(step.text);
  }

  private kept(text: string): string {
    this.size += text.length;
    if (this.size > MOST_TEXT)
      throw new DocketError(
        `${this.key.file} holds more than 512 MiB of transcript text, which is the most that Docket previews.`,
      );
    return text;
  }
}
