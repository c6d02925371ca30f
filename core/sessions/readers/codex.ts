import { basename, dirname, join } from "node:path";
import { Decompress } from "fzstd";
import { type Depth, SessionBuilder } from "../builder";
import { type Json, list, obj, parsed, str, textOf, timeOf } from "../json";
import { chunksOf, eachRecord, type RecordVisitor } from "../lines";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";

const ROLLOUT = /^rollout-.*\.jsonl(?:\.zst)?$/;
const INJECTED = /^\s*(?:<[a-z_ ]+[^>\n]*>|# AGENTS\.md instructions|Another language model started|Warning: )/;
const FAILED =
  /^(?:Script failed|apply_patch verification failed|patch rejected|(?:exec command )?rejected by user|aborted|error:|failed)|^Process exited with code [1-9]|^Exit code: [1-9]/im;
const OTHER_RECORD =
  /"payload":\{"type":"(?:token_count|agent_|reasoning|function_call|custom_tool|task_complete)|"type":"(?:turn_context|world_state|token_usage)|"role":"assistant"|"item":\{"type":"[AFRC]/;

function* decompressed(file: string): Iterable<Buffer> {
  const ready: Buffer[] = [];
  const stream = new Decompress((chunk) => ready.push(Buffer.from(chunk)));
  for (const chunk of chunksOf(file, 64 << 10)) {
    stream.push(Uint8Array.from(chunk));
    yield* ready.splice(0);
  }
  stream.push(new Uint8Array(), true);
  yield* ready;
}

const eachRolloutRecord = (file: string, visitor: RecordVisitor): void =>
  eachRecord(file.endsWith(".zst") ? decompressed(file) : file, visitor);

/** Another thread's file: beside this one, or under any other day. */
function fileOfThread(near: string, thread: string): string | undefined {
  if (!/^[\w-]{8,}$/.test(thread)) return undefined;
  const name = new RegExp(`^rollout-.*-${thread}\\.jsonl(?:\\.zst)?$`);
  const home = /^(.*)[\\/](?:sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/.exec(dirname(near))?.[1];
  return [
    ...filesUnder(dirname(near), 0, name),
    ...(home ? ["sessions", "archived_sessions"] : []).flatMap((folder) =>
      filesUnder(join(home ?? "", folder), 3, name),
    ),
  ][0];
}

function turnsIn(file: string | undefined): Set<string> {
  const turns = new Set<string>();
  if (file)
    eachRolloutRecord(file, {
      record: ({ payload }) => turns.add(str(obj(payload).turn_id)),
      damaged: () => undefined,
      skip: (line) => !line.includes("task_started"),
    });
  turns.delete("");
  return turns;
}

class Rollout {
  meta: Json | undefined;
  /** The call that launched each sub-agent's thread. */
  readonly children = new Map<string, string>();
  private parentTurns = new Set<string>();
  private copied = false;
  /** A user item comes just before its event. If no event follows, as in the oldest files, the item is the prompt. */
  private typed: string | undefined;
  private lastCall = "";
  private readonly spawns = new Set<string>();

  constructor(
    private readonly out: SessionBuilder,
    private readonly file: string,
    private readonly isChild: boolean,
  ) {}

  read(): this {
    eachRolloutRecord(this.file, {
      record: (record) => this.record(record),
      damaged: (text, line) => {
        // A prompt is written twice, so losing one copy loses nothing.
        const hasCopy = this.typed !== undefined;
        if (hasCopy && /user_?message/i.test(text)) this.openTyped();
        this.out.damaged(`line ${line}`, !hasCopy && !OTHER_RECORD.test(text) && !text.includes('"response_item"'));
      },
    });
    return this;
  }

  private record(record: Json): void {
    const payload = record.payload ? obj(record.payload) : record;
    if (!this.meta && (record.type === "session_meta" || !record.type)) {
      this.meta = payload;
      this.out.cwd ??= str(payload.cwd) || undefined;
      this.out.version ??= str(payload.cli_version);
      if (payload.subagent_history_start_ordinal === undefined)
        this.parentTurns = turnsIn(fileOfThread(this.file, str(payload.forked_from_id)));
    }
    if (payload.type === "task_started") this.copied = this.parentTurns.has(str(payload.turn_id));
    // A fork or a sub-agent opens with its parent's turns, which are not its own work.
    if (
      this.copied ||
      Number(record.ordinal) < Number(this.meta?.subagent_history_start_ordinal) ||
      (!this.isChild && obj(this.meta?.source).subagent)
    )
      return;
    this.out.at = timeOf(record.timestamp) ?? this.out.at;
    if (record.type === "event_msg") this.event(payload);
    else if (record.type === "response_item" || !record.payload) this.item(payload, !record.payload);
  }

  private openTyped(): void {
    if (this.typed !== undefined) this.out.prompt(this.typed);
    this.typed = undefined;
  }

  private event(event: Json): void {
    const { out } = this;
    const item = obj(event.item);
    if (event.type === "user_message" || item.type === "UserMessage") {
      const text = str(event.message) || textOf(item.content);
      const request = text.startsWith("# Context from my IDE")
        ? (text.split(/^## My request for Codex:\s*/m)[1] ?? text)
        : text;
      if (request !== text) out.withhold(text);
      this.typed = undefined;
      out.prompt(request.trim(), str(item.id));
      if (
        [event.images, event.local_images].some((images) => Array.isArray(images) && images.length) ||
        list(item.content).some(({ type }) => /image/i.test(str(type)))
      )
        out.note("image");
    } else if (event.type === "agent_message" || item.type === "AgentMessage") {
      this.openTyped();
      out.reply(str(event.message) || textOf(item.content));
    } else if (event.type === "turn_aborted") out.note("interrupted");
    else if (event.type === "task_complete") this.typed = undefined;
    else if (event.type === "patch_apply_end" && event.success === false) out.result(str(event.call_id), "", true);
    else if (item.type === "FileChange" && item.status !== "completed") out.result(this.lastCall, "", true);
    else if (item.type === "SubAgentActivity" && item.kind === "started")
      this.children.set(str(item.agent_thread_id), str(item.id));
  }

  private item(item: Json, hasNoEvents: boolean): void {
    const { out } = this;
    const [type, id] = [str(item.type), str(item.call_id ?? item.id)];
    if (type === "message" && item.role === "user") {
      const text = textOf(item.content);
      if (INJECTED.test(text)) out.withhold(text);
      else this.typed = text;
    } else if (type === "message" && item.role === "assistant" && hasNoEvents) {
      this.openTyped();
      out.reply(textOf(item.content));
    } else if (type.endsWith("_call")) {
      this.openTyped();
      this.lastCall = id;
      if (item.name === "spawn_agent") this.spawns.add(id);
      out.call(id, str(item.name) || type, item.arguments ?? item.input ?? item.action);
    } else if (type.endsWith("_call_output")) {
      const parts = typeof item.output === "string" ? [item.output] : list(item.output).map((part) => str(part.text));
      const decoded = parts.map((part) => (part.startsWith("{") ? obj(parsed(part)) : {}));
      const output = parts.map((part, index) => str(decoded[index]?.output) || part).join("\n");
      if (this.spawns.has(id) && decoded[0]?.agent_id) this.children.set(str(decoded[0].agent_id), id);
      out.result(
        id,
        output,
        FAILED.test(output.split("Output:", 1)[0]?.slice(0, 200) ?? "") || Boolean(obj(decoded[0]?.metadata).exit_code),
      );
    }
  }
}

function read(file: string, depth: Depth): Session[] {
  const out = new SessionBuilder({ agent: "codex", id: "", file }, depth);
  const { meta, children } = new Rollout(out, file, false).read();
  // A reverted thread goes on in a further file, which is a session of its own here.
  out.key.id =
    (str(meta?.id) || basename(file)) +
    (/_[\w-]+(?=\.jsonl)/.exec(ROLLOUT.test(basename(file)) ? basename(file) : "")?.[0] ?? "");
  for (const [thread, call] of children) {
    const child = fileOfThread(file, thread);
    if (!child || child === file) continue;
    out.within(call, () => {
      for (const [next, itsCall] of new Rollout(out, child, true).read().children)
        if (!children.has(next)) children.set(next, itsCall);
    });
  }
  return [out.finish()];
}

export const codex: Reader = {
  agent: "codex",
  folders: ({ home, env }: Places): string[] =>
    ["sessions", "archived_sessions"].map((folder) => join(env.CODEX_HOME || join(home, ".codex"), folder)),
  files: (folder: string, unlisted: Unlisted): string[] => filesUnder(folder, 3, ROLLOUT, unlisted),
  recognises: (head: string, file: string): boolean =>
    /"type"\s*:\s*"(?:session_meta|response_item|event_msg)"|"record_type"\s*:\s*"state"/.test(head) ||
    (head.startsWith("(\ufffd/\ufffd") && file.endsWith(".zst")),
  read,
};
