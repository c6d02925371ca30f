import { basename, dirname, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { headOf, readDocument, sidecar } from "../files";
import { formatNamed, type Json, list, obj, parsed, str, tagged, textOf, timeOf } from "../json";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";

const MESSAGES = /\.messages\.json$/;

/** Gives the calls that it made, with their times. */
function readMessages(out: SessionBuilder, messages: Json[]): { id: string; at: number }[] {
  const calls = [];
  for (const { id, role, content, metadata, ts } of messages) {
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : list(content);
    const text = textOf(blocks.filter(({ type }) => type === "text"));
    out.at = timeOf(ts);
    if (role === "user" && text && !blocks.some(({ type }) => type === "tool_result")) {
      if (obj(metadata).kind) out.withhold(text);
      else
        out.prompt(
          (/^\s*<user_input[^>]*>([\s\S]*)<\/user_input>/.exec(text)?.[1] ?? tagged(text, "user_input") ?? text).trim(),
          str(id),
        );
    }
    for (const block of blocks as Json[]) {
      if (block.type === "text" && role === "assistant") out.reply(str(block.text));
      else if (block.type === "tool_use") {
        out.call(str(block.id), str(block.name), block.input);
        calls.push({ id: str(block.id), at: out.at ?? 0 });
      } else if (block.type === "tool_result") {
        const results = list([typeof block.content === "string" ? parsed(block.content) : block.content].flat());
        const output =
          results.map((each) => str(each.result) || str(each.text) || str(each.error)).join("\n") || str(block.content);
        out.result(
          str(block.tool_use_id),
          output,
          block.is_error === true || results.some(({ success }) => success === false),
        );
      } else if (block.type === "file" || block.type === "image") {
        out.withhold(str(block.content));
        out.note("image");
      }
    }
  }
  return calls;
}

const isLead = (file: string): boolean => (/"agent"\s*:\s*"(\w+)"/.exec(headOf(file))?.[1] ?? "lead") === "lead";
const others = (file: string): string[] => filesUnder(dirname(file), 0, MESSAGES).filter((other) => other !== file);

function read(file: string, depth: Depth): Session[] {
  const document = obj(readDocument(file));
  const out = new SessionBuilder(
    { agent: "cline", id: str(document.sessionId) || basename(file).replace(MESSAGES, ""), file },
    depth,
  );
  Object.assign(out, {
    version: formatNamed(document.version),
    cwd: str(sidecar(file.replace(MESSAGES, ".json")).cwd) || undefined,
  });
  const calls = (document.agent ?? "lead") === "lead" ? readMessages(out, list(document.messages)) : [];
  // A sub-agent's file does not name the call that launched it, which is the last one made before it began.
  for (const child of others(file).filter((other) => !isLead(other))) {
    const messages = list(sidecar(child).messages);
    out.within(calls.findLast(({ at }) => at <= (timeOf(messages[0]?.ts) ?? 0))?.id ?? "", () =>
      readMessages(out, messages),
    );
  }
  return [out.finish()];
}

export const clineData = ({ home, env }: Places): string =>
  env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, ".cline"), "data");

export const cline: Reader = {
  agent: "cline",
  folders: (places: Places): string[] => [places.env.CLINE_SESSION_DATA_DIR || join(clineData(places), "sessions")],
  files: (folder: string, unlisted: Unlisted): string[] => filesUnder(folder, 1, MESSAGES, unlisted),
  recognises: (head: string, file: string): boolean =>
    /^\s*\{/.test(head) &&
    /"messages"\s*:\s*\[/.test(head) &&
    (/"agent"\s*:\s*"(?:lead|subagent|teammate)"/.test(head) || MESSAGES.test(file)),
  companions: others,
  read,
};
