import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { headOf, readDocument, readText } from "../files";
import { type Json, list, obj, str, textOf, timeOf } from "../json";
import { eachRecord } from "../lines";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, foldersIn, type Unlisted } from "../walk";

const NOT_TYPED =
  /^\s*(?:<(?:session_context|state_snapshot)>|I ran the following shell command|(?:System: )?Please continue\.$)/;
const HOOK_CONTEXT = /<hook_context>[\s\S]*?<\/hook_context>/g;

const isSummary = ({ type, content }: Json): boolean => type === "user" && textOf(content).includes("<state_snapshot>");

/**
 * The messages as they were written. Gemini's own replay drops what was rewound or compacted, and adds copies of what
 * it kept, so only a repeated id replaces anything here.
 */
function messagesIn(file: string): { header: Json; messages: Json[] } {
  // A log's first line is a whole header. The older form has its messages inside the one object.
  if (/^\s*\{[^{}]*"messages"\s*:/.test(headOf(file))) {
    const header = obj(readDocument(file));
    return { header, messages: list(header.messages) };
  }
  const messages = new Map<unknown, Json>();
  let header: Json | undefined;
  let restating = false;
  eachRecord(file, {
    record(record): void {
      header ??= record;
      const listed = list(obj(record.$set).messages ?? record.messages);
      if (messages.size === 0 && !listed.some(isSummary))
        for (const message of listed) messages.set(message.id, message);
      restating = isSummary(record) || (restating && !obj(record.$patch).removeIds && record.type !== "info");
      if (record.id && !restating) messages.set(record.id, record);
    },
    damaged: (text, line) =>
      messages.set(line, {
        type: "damaged",
        line,
        mayBePrompt: /"type":"user"(?!,"content":\[\{"functionResponse)/.test(text) || !/"type":"|^\{"\$/.test(text),
      }),
  });
  return { header: header ?? {}, messages: [...messages.values()] };
}

function readMessages(out: SessionBuilder, messages: Json[], subagents: string | undefined): void {
  for (const message of messages) {
    const parts = list(message.content);
    const text =
      typeof message.content === "string" ? message.content : textOf(parts.filter(({ thought }) => !thought));
    out.at = timeOf(message.timestamp);
    if (message.type === "damaged") out.damaged(`line ${message.line}`, message.mayBePrompt === true);
    else if (message.type === "info" && text === "Request cancelled.") out.note("interrupted");
    else if (message.type === "gemini") out.reply(text);
    else if (message.type === "user" && !parts.some(({ functionResponse }) => functionResponse)) {
      // A file named with @ is pasted into the content. The displayed form is what was typed.
      const typed =
        (textOf(message.displayContent) || text)
          .replace(HOOK_CONTEXT, "")
          .split("--- Content from referenced files ---", 1)[0]
          ?.trim() ?? "";
      if (typed !== text || NOT_TYPED.test(text)) out.withhold(text);
      if (typed && !NOT_TYPED.test(text)) out.prompt(typed, str(message.id));
      if (parts.some(({ inlineData }) => inlineData)) out.note("image");
    }
    for (const call of list(message.toolCalls)) {
      const id = `${message.id} ${call.id}`;
      const response = obj(obj(list(call.result)[0]?.functionResponse).response);
      const child = subagents && /^[\w-]+$/.test(str(call.agentId)) && join(subagents, `${call.agentId}.jsonl`);
      out.call(id, str(call.name), call.args, call.status === "success" ? undefined : []);
      out.result(id, str(response.output) || str(response.error), call.status !== "success");
      if (child && existsSync(child)) out.within(id, () => readMessages(out, messagesIn(child).messages, undefined));
    }
  }
}

function read(file: string, depth: Depth): Session[] {
  const { header, messages } = messagesIn(file);
  const out = new SessionBuilder({ agent: "gemini-cli", id: str(header.sessionId) || basename(file), file }, depth);
  const root = join(dirname(file), "..", ".project_root");
  out.cwd = existsSync(root) ? readText(root).trim() : undefined;
  if (header.kind !== "subagent") readMessages(out, messages, join(dirname(file), basename(out.key.id)));
  return [out.finish()];
}

export const geminiCli: Reader = {
  agent: "gemini-cli",
  folders: ({ home, env }: Places): string[] => [join(env.GEMINI_CLI_HOME || home, ".gemini", "tmp")],
  files: (folder: string, unlisted: Unlisted): string[] =>
    foldersIn(folder).flatMap((project) => filesUnder(join(project, "chats"), 0, /^session-.*\.jsonl?$/, unlisted)),
  recognises: (head: string): boolean => /"projectHash"\s*:|"type"\s*:\s*"gemini"/.test(head),
  read,
};
