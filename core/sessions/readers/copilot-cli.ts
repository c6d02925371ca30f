import { basename, dirname, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { type Json, list, obj, str, timeOf } from "../json";
import { eachRecord } from "../lines";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";

function apply(out: SessionBuilder, { type, id }: Json, data: Json): void {
  if (type === "user.message") {
    if (
      data.isAutopilotContinuation ||
      /^(?:skill|agent|system)/.test(str(data.source)) ||
      str(data.content).startsWith("<system_notification>")
    )
      out.withhold(str(data.content));
    else {
      out.prompt(str(data.content), str(id));
      if (list(data.attachments).length) out.note("image");
    }
  } else if (type === "assistant.message") out.reply(str(data.content));
  else if (type === "tool.execution_start") out.call(str(data.toolCallId), str(data.toolName), data.arguments);
  else if (type === "tool.execution_complete")
    out.result(
      str(data.toolCallId),
      str(obj(data.result).content) || str(obj(data.error).message),
      data.success === false,
    );
  else if (type === "abort") out.note("interrupted");
}

function read(file: string, depth: Depth): Session[] {
  const out = new SessionBuilder(
    {
      agent: "copilot-cli",
      id: basename(file) === "events.jsonl" ? basename(dirname(file)) : basename(file, ".jsonl"),
      file,
    },
    depth,
  );
  const launchers = new Map<unknown, string>();
  eachRecord(file, {
    record(event): void {
      const data = obj(event.data);
      out.at = timeOf(event.timestamp);
      if (event.type === "session.start") {
        // The Copilot extension keeps its recent chats in this format too.
        Object.assign(out.key, {
          agent: data.vscodeVersion ? "copilot-chat" : "copilot-cli",
          id: str(data.sessionId) || out.key.id,
        });
        Object.assign(out, { cwd: str(obj(data.context).cwd) || undefined, version: str(data.copilotVersion) });
      } else if (event.type === "subagent.started") launchers.set(event.agentId, str(data.toolCallId));
      else if (event.agentId || data.parentToolCallId)
        out.within(str(data.parentToolCallId) || (launchers.get(event.agentId) ?? ""), () => apply(out, event, data));
      else apply(out, event, data);
    },
    damaged: (text, line) =>
      out.damaged(
        `line ${line}`,
        text.includes('"user.message"') || text.includes("\0") || !/^\{"type":"(?!user)[a-z_]+\./.test(text),
      ),
  });
  return [out.finish()];
}

export const copilotCli: Reader = {
  agent: "copilot-cli",
  folders: ({ home, env }: Places): string[] => [join(env.COPILOT_HOME || join(home, ".copilot"), "session-state")],
  files: (folder: string, unlisted: Unlisted): string[] => [
    ...new Set([...filesUnder(folder, 0, /\.jsonl$/), ...filesUnder(folder, 1, /^events\.jsonl$/, unlisted)]),
  ],
  recognises: (head: string): boolean => /"type"\s*:\s*"(?:session\.start|user\.message)"/.test(head),
  read,
};
