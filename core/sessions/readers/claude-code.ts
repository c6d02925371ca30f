import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { sidecar } from "../files";
import { type Json, list, obj, str, tagged, textOf, timeOf } from "../json";
import { eachRecord } from "../lines";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";

const INJECTED = /<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>[\s\S]*?<\/\1>/g;
const NOT_TYPED =
  /^(?:<(?:local-command-|bash-std|user-prompt-submit-hook|teammate-message)|Stop hook feedback:|Caveat: The messages below|This session is being continued from a previous)/;
const OTHER_RECORD =
  /^\{"type":"(?!user|assistant|attachment|queue-operation)[\w-]+"|"role":"assistant"|"type":"tool_result"|"tool_use_id"/;
const PROMPT_RECORD = /"role":"user","content":(?:"|\[\{"type":"(?:text|image))|queued_command/;
const HEAD = 420;

/** Where a record may have been a prompt: it shows one's shape, or too little of any other's. */
const mayBePrompt = (text: string): boolean =>
  PROMPT_RECORD.test(text) || !OTHER_RECORD.test(text) || text.includes("\0") || !text.startsWith("{");

class ClaudeSession {
  /** The call that launched each sub-agent. */
  readonly launchers = new Map<string, string>();
  private readonly seen = new Set<string>();
  /** A slash command is a prompt only if the model answers it. */
  private command: { text: string; id: string } | undefined;
  private queue: string[] = [];
  /** Text taken from the queue in mid-turn. It may yet appear in a record of its own. */
  private absorbed: string[] = [];
  private lastTask = "";

  constructor(private readonly out: SessionBuilder) {}

  readFile(file: string, sidechain: boolean): void {
    eachRecord(file, {
      record: (record) => {
        if (record.isSidechain === true && !sidechain)
          this.out.within(this.launchers.get(str(record.agentId)) ?? this.lastTask, () => this.record(record, true));
        else this.record(record, sidechain);
      },
      damaged: (text, line) =>
        this.out.damaged(`${sidechain ? `${basename(file)}, ` : ""}line ${line}`, !sidechain && mayBePrompt(text)),
      skip: this.out.depth === "edits" ? (line) => this.saysNothingOfEdits(line) : undefined,
    });
    this.openAbsorbed();
  }

  /** Most of a file is tool output and replies, which attribution has no use for. */
  private saysNothingOfEdits(line: Buffer): boolean {
    const head = line.toString("latin1", 0, HEAD);
    // In these states, even a reply decides where a cycle starts.
    if (this.command || this.absorbed.length || this.out.onlyDamage) return false;
    if (!this.out.version || line[line.length - 1] !== 125 || head[0] !== "{") return false;
    const call = /"tool_use_id":"([^"]+)"/.exec(head)?.[1];
    if (call) return !this.out.awaits(call) && call !== this.lastTask;
    return (
      /^\{"type":"(?!user|assistant|attachment|queue-operation)[\w-]+"|"content":\[\{"type":"thinking"/.test(head) ||
      (head.includes('"role":"assistant"') && !line.includes('"tool_use"'))
    );
  }

  private record(record: Json, sidechain: boolean): void {
    const { out } = this;
    const uuid = str(record.uuid);
    if (record.type === "queue-operation") this.queued(record);
    // Some versions mirror a sub-agent's records into its parent's file, where they may outlast its own.
    if (record.type === "progress")
      out.within(str(record.parentToolUseID), () => this.record(obj(obj(record.data).message), true));
    if (
      !(
        record.type === "user" ||
        record.type === "assistant" ||
        record.type === "attachment" ||
        record.type === "system"
      )
    )
      return;
    if (uuid && this.seen.has(uuid)) return;
    this.seen.add(uuid);
    out.cwd ??= str(record.cwd) || undefined;
    out.version ??= str(record.version) || undefined;
    out.at = timeOf(record.timestamp);
    const content = obj(record.message).content;
    const attachment = obj(record.attachment);
    if (record.type === "assistant") this.assistant(content);
    else if (record.type === "user") this.user(record, content, sidechain);
    else if (record.subtype === "local_command") this.command = undefined;
    else if (attachment.type === "queued_command" && !sidechain)
      this.said({ ...attachment, uuid }, attachment.prompt, true);
    else if (attachment.type === "file") out.withhold(str(obj(obj(attachment.content).file).content));
  }

  private queued(record: Json): void {
    const text = textOf(record.content);
    if (record.operation === "enqueue") this.queue.push(text);
    else if (record.operation === "dequeue") this.queue.shift();
    else if (record.operation === "popAll") this.queue = [];
    else if (record.operation === "remove") {
      const [taken = ""] = this.queue.splice(Math.max(0, this.queue.indexOf(text)), 1);
      if (taken.trim() && !/^\s*[</]/.test(taken)) this.absorbed.push(taken.trim());
    }
  }

  private openAbsorbed(): void {
    for (const text of this.absorbed.splice(0)) this.out.prompt(text);
  }

  private assistant(content: unknown): void {
    const { out } = this;
    this.openAbsorbed();
    if (this.command) out.prompt(this.command.text, this.command.id);
    this.command = undefined;
    out.reply(str(content));
    for (const block of list(content)) {
      if (block.type === "text") out.reply(str(block.text));
      if (block.type !== "tool_use") continue;
      out.call(str(block.id), str(block.name), block.input);
      if (block.name === "Task" || block.name === "Agent") this.lastTask = str(block.id);
    }
  }

  private user(record: Json, content: unknown, sidechain: boolean): void {
    const results = list(content).filter((block) => block.type === "tool_result");
    for (const result of results) {
      const id = str(result.tool_use_id);
      this.out.result(id, textOf(result.content).replace(INJECTED, ""), result.is_error === true);
      const agent = str(obj(record.toolUseResult).agentId);
      if (agent) this.launchers.set(agent, id);
    }
    if (results.length) return;
    if (sidechain || record.isMeta || record.isCompactSummary) this.out.withhold(textOf(content));
    else this.said(record, content, false);
  }

  private said(record: Json, content: unknown, midTurn: boolean): void {
    const { out } = this;
    const whole = textOf(content);
    const text = whole.replace(INJECTED, "").trim();
    const id = str(record.uuid);
    const origin = str(obj(record.origin).kind);
    const hasImage = list(content).some((block) => block.type === "image" || block.type === "document");
    if (text.length < whole.trim().length) out.withhold(whole);
    if (text.startsWith("<task-notification>")) {
      const call = tagged(text, "tool-use-id") ?? this.launchers.get(tagged(text, "task-id") ?? "") ?? "";
      out.result(call, tagged(text, "result") ?? "");
      if (!midTurn) out.resume(call);
    } else if (text.startsWith("[Request interrupted by user")) {
      this.assistant([]);
      out.note("interrupted");
    } else if (/^<command-(?:name|message)>/.test(text)) {
      this.command = { text: `${tagged(text, "command-name") ?? ""} ${tagged(text, "command-args") ?? ""}`.trim(), id };
    } else if (text.startsWith("<bash-input>") || NOT_TYPED.test(text) || (origin && origin !== "human")) {
      if (text.startsWith("<local-command-std")) this.command = undefined;
      out.withhold(text);
    } else if (record.planContent) {
      // The agent wrote the plan from earlier cycles. The approval starts the work, and restates nothing.
      out.prompt("(The developer approved the agent's plan.)", id);
      out.withhold(text);
    } else if (text || hasImage) {
      this.command = undefined;
      if (this.absorbed.includes(text)) this.absorbed.splice(this.absorbed.indexOf(text), 1);
      if (!midTurn) this.openAbsorbed();
      out.prompt(text, id);
      if (hasImage) out.note("image");
    }
  }
}

function subagentFiles(file: string): string[] {
  const folder = join(file.replace(/\.jsonl$/, ""), "subagents");
  return existsSync(folder) ? filesUnder(folder, 4, /^agent-.*\.jsonl$/).sort() : [];
}

function read(file: string, depth: Depth): Session[] {
  const out = new SessionBuilder({ agent: "claude-code", id: basename(file, ".jsonl"), file }, depth);
  const session = new ClaudeSession(out);
  session.readFile(file, false);
  const readSubagent = (path: string): boolean => {
    const meta = path.replace(/\.jsonl$/, ".meta.json");
    const launcher = str(sidecar(meta).toolUseId) || session.launchers.get(basename(path, ".jsonl").slice(6));
    return out.within(launcher ?? "", () => session.readFile(path, true));
  };
  // A sub-agent may launch another, whose launching call is known only once its parent has been read.
  for (let waiting = subagentFiles(file), before = -1; waiting.length !== before; ) {
    before = waiting.length;
    waiting = waiting.filter((path) => !readSubagent(path));
  }
  return [out.finish()];
}

export const claudeCode: Reader = {
  agent: "claude-code",
  folders: ({ home, env }: Places): string[] => [join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "projects")],
  files: (folder: string, unlisted: Unlisted): string[] => filesUnder(folder, 1, /^(?!agent-).*\.jsonl$/, unlisted),
  recognises: (head: string): boolean =>
    /"(?:parentUuid|leafUuid)"\s*:|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"/.test(head),
  companions: subagentFiles,
  read,
};
