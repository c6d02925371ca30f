import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { editorFolders, readDocument, readText, sidecar } from "../files";
import { type Json, list, obj, parsed, str, textOf, timeOf } from "../json";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";
import { clineData } from "./cline";

const HISTORY = "api_conversation_history.json";
/** The tag must open its block, or follow one of the agent's own lead-ins: tool output can quote it anywhere else. */
const TYPED =
  /^(?:\s*|(?:The user has provided feedback on the results|\[TASK RESUMPTION\]|\s*New (?:instructions|message))[^<]*)<(task|feedback|user_message)>([\s\S]*?)<\/\1>/;
const XML_CALL =
  /<(write_to_file|replace_in_file|apply_diff|insert_content|execute_command|read_file|search_files|list_files|attempt_completion|new_task|condense|summarize_task)>([\s\S]*?)<\/\1>/g;
const RESULT = /^\[(\w+)[^\n]*\] Result:/;
const FAILED = /The user denied this operation|The tool execution failed|"status":"(?:denied|error)"/;

class Task {
  /** Results carry no id in the older format. They come in the order of their calls. */
  private open: string[] = [];
  private lastResult: string | undefined;
  readonly subtasks: string[] = [];

  constructor(
    private readonly out: SessionBuilder,
    private readonly name: string,
  ) {}

  read(messages: Json[]): this {
    for (const [index, { role, content, ts, isSummary }] of messages.entries()) {
      const blocks = typeof content === "string" ? [{ type: "text", text: content }] : list(content);
      this.out.at = timeOf(ts);
      this.lastResult = undefined;
      if (role === "assistant") this.open = [];
      for (const [position, block] of blocks.entries()) {
        if (isSummary) this.out.withhold(str(block.text));
        else if (role === "assistant") this.assistant(block, `${this.name} ${index} ${position}`);
        else this.user(block);
      }
    }
    return this;
  }

  private call(id: string, name: string, input: Json): void {
    this.open.push(id);
    if (name === "attempt_completion") this.out.reply(str(input.result));
    else if (name === "condense" || name === "summarize_task" || (name === "new_task" && input.context))
      this.out.withhold(JSON.stringify(input));
    else this.out.call(id, name, { ...input, task_progress: undefined });
    if (name === "new_task") this.subtasks.push(id);
  }

  private assistant(block: Json, id: string): void {
    if (block.type === "tool_use") this.call(str(block.id), str(block.name), obj(block.input));
    if (block.type !== "text") return;
    const text = str(block.text).replace(/<thinking>[\s\S]*?(?:<\/thinking>|$)/g, "");
    this.out.reply(text.replace(XML_CALL, ""));
    for (const { 1: name = "", 2: body = "", index } of text.matchAll(XML_CALL)) {
      this.call(
        `${id} ${index}`,
        name,
        Object.fromEntries([...body.matchAll(/<(\w+)>\n?([\s\S]*?)<\/\1>/g)].map(([, field, value]) => [field, value])),
      );
    }
  }

  private user(block: Json): void {
    const text = block.type === "tool_result" ? textOf(block.content) : str(block.text);
    const header = RESULT.exec(text);
    if (block.type === "tool_result" || header) this.lastResult = str(block.tool_use_id) || this.open.shift();
    const answersCompletion = !header
      ? !(this.lastResult && this.out.has(this.lastResult))
      : header[1] === "attempt_completion";
    const typed = TYPED.exec(
      answersCompletion ? text.slice(header?.[0].length).trimStart() : block.type === "text" && !header ? text : "",
    );
    // Feedback typed into an approval dialog follows its tool's result, and is no prompt.
    if (typed && (answersCompletion || typed[1] !== "feedback")) this.out.prompt((typed[2] ?? "").trim());
    else if (block.type === "image") this.out.note("image");
    else if (this.lastResult && !/^\s*(?:<environment_details>|#)/.test(text))
      this.out.result(this.lastResult, text, block.is_error === true || FAILED.test(text.slice(0, 400)));
    else this.out.withhold(text);
  }
}

/** The list that the panel shows, for a task whose other file is missing. */
function readPanel(out: SessionBuilder, entries: Json[]): void {
  for (const [index, { say, ask, text, ts }] of entries.entries()) {
    out.at = timeOf(ts);
    if (index === 0 || say === "user_feedback") out.prompt(str(text), String(ts));
    else if (say === "text" || say === "completion_result") out.reply(str(text));
    else if ((say ?? ask) === "command") out.call(String(index), "execute_command", { command: text });
    else if ((say ?? ask) === "tool")
      out.call(String(index), str(obj(parsed(str(text))).tool), { path: obj(parsed(str(text))).path });
  }
}

function read(file: string, depth: Depth): Session[] {
  const folder = dirname(file);
  const item = sidecar(join(folder, "history_item.json"));
  const out = new SessionBuilder(
    { agent: item.id || /roo-?c(?:ode|line)/i.test(folder) ? "roo" : "cline", id: basename(folder), file },
    depth,
  );
  const index = join(folder, "..", "..", "state", "taskHistory.json");
  const listed = existsSync(index) ? list(parsed(readText(index))).find(({ id }) => id === out.key.id) : undefined;
  out.cwd = str(item.workspace ?? listed?.cwdOnTaskInitialization) || undefined;
  if (item.parentTaskId) return [];
  const messages = list(readDocument(file));
  if (messages[0] && !messages[0].role) readPanel(out, messages);
  else {
    for (const [position, call] of new Task(out, "").read(messages).subtasks.entries()) {
      const child = join(
        folder,
        "..",
        basename(str(Array.isArray(item.childIds) && item.childIds[position])) || "none",
        HISTORY,
      );
      if (existsSync(child)) out.within(call, () => new Task(out, child).read(list(readDocument(child))));
    }
  }
  return [out.finish()];
}

/** Older Cline, and Roo Code, which keeps the same files. */
export const clineTasks: Reader = {
  agent: "roo",
  folders: (places: Places): string[] => [
    join(clineData(places), "tasks"),
    ...editorFolders(places).flatMap((user) =>
      ["saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline"].map((extension) =>
        join(user, "globalStorage", extension, "tasks"),
      ),
    ),
  ],
  files: (folder: string, unlisted: Unlisted): string[] =>
    filesUnder(folder, 1, /^api_conversation_history\.json$/, unlisted),
  recognises: (head: string): boolean => /^\s*\[\s*\{/.test(head) && /<(?:task|user_message)>|"say"\s*:\s*"/.test(head),
  read,
};
