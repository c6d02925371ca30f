import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { editorFolders, headOf, pathOf, readDocument, sidecar } from "../files";
import { fileName } from "../fingerprint";
import { formatNamed, isObject, type Json, list, obj, str, timeOf } from "../json";
import { eachRecord } from "../lines";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, foldersIn, type Unlisted } from "../walk";

type Node = Record<string, unknown>;

function applyOperation(state: Node, { kind, k, v, i }: Json): void {
  const path = ["root", ...(Array.isArray(k) ? k : [])];
  const last = path.pop();
  if ([...path, last].some((key) => key === "__proto__" || key === "constructor" || key === "prototype")) return;
  const parent = path.reduce<Node | undefined>((node, key) => node?.[key] as Node | undefined, state);
  if (typeof parent !== "object" || parent === null) return;
  if (kind === 3) delete parent[last];
  else if (kind !== 2) parent[last] = v;
  else
    parent[last] = (Array.isArray(parent[last]) ? parent[last] : [])
      .slice(0, typeof i === "number" ? i : undefined)
      .concat(v ?? []);
}

/** Operations address requests by position, so past a lost one, a reply could land under another prompt. The replay stops there. */
function replay(file: string): { chat: Json; lostAt: number } {
  const state: Node = {};
  let lostAt = 0;
  eachRecord(file, {
    record(operation, line): void {
      if (!state.root && operation.kind !== 0) lostAt ||= line;
      if (!lostAt) applyOperation(state, operation);
    },
    damaged(text, line): void {
      if (!/^\{"kind":1,"k":\["inputState"/.test(text) || text.includes('"requests"')) lostAt ||= line;
    },
  });
  return { chat: obj(state.root), lostAt };
}

/** Tool results are trees of prompt nodes. */
const textsIn = (node: unknown): string =>
  Array.isArray(node)
    ? node.map(textsIn).join("")
    : isObject(node)
      ? str(node.text) || str(node.value) || textsIn([node.content, node.value, node.node, node.children])
      : "";

function readResponse(out: SessionBuilder, request: Json): void {
  const parts = list(request.response);
  const metadata = obj(obj(request.result).metadata);
  const calls = list(metadata.toolCallRounds).flatMap((round) => list(round.toolCalls));
  const invocations = parts.filter(({ kind }) => kind === "toolInvocationSerialized");
  let text = "";
  const flush = (): void => {
    out.reply(text.replace(/```\w*\s*```|\n```\w*\s*$|^\s*```\s*\n(?![\s\S]*```)/g, ""));
    text = "";
  };
  for (const [index, part] of parts.entries()) {
    const id = `${request.requestId} ${index}`;
    if (!part.kind || part.kind === "markdownContent") text += str(part.value) || str(obj(part.content).value);
    else if (part.kind === "inlineReference")
      text += `\`${str(part.name) || str(obj(part.inlineReference).name) || fileName(pathOf(obj(part.inlineReference).uri ?? part.inlineReference))}\``;
    else if (part.kind === "textEditGroup") {
      flush();
      const edits = Array.isArray(part.edits) ? list(part.edits.flat()) : [];
      out.call(id, "edit", { path: pathOf(part.uri), new_text: edits.map((edit) => str(edit.text)).join("\n") });
    } else if (part.kind === "toolInvocationSerialized") {
      flush();
      // The raw calls have other ids, so they are paired by position, and only when nothing is missing.
      const call = calls.length === invocations.length ? calls[invocations.indexOf(part)] : undefined;
      const terminal = obj(part.toolSpecificData);
      const command = str(
        obj(terminal.commandLine).userEdited ?? obj(terminal.commandLine).original ?? terminal.command,
      );
      const refused = part.isConfirmed === false || [0, 5].includes(obj(part.isConfirmed).type as number);
      out.call(
        id,
        str(part.toolId),
        command
          ? { command }
          : (call?.arguments ?? { summary: textsIn(part.invocationMessage) || str(part.invocationMessage) }),
        command && !refused ? undefined : [],
      );
      out.result(
        id,
        textsIn(obj(metadata.toolCallResults)[str(call?.id)]) || str(obj(terminal.terminalCommandOutput).text),
        refused,
      );
    }
  }
  flush();
  if (request.isCanceled || obj(request.modelState).value === 2) out.note("interrupted");
}

function read(file: string, depth: Depth): Session[] {
  const { chat, lostAt } = /^\s*\{\s*"(?:kind|[kv])"/.test(headOf(file))
    ? replay(file)
    : { chat: obj(readDocument(file)), lostAt: 0 };
  const out = new SessionBuilder(
    { agent: "copilot-chat", id: str(chat.sessionId) || basename(file).replace(/\.jsonl?$/, ""), file },
    depth,
  );
  Object.assign(out, {
    version: formatNamed(chat.version),
    cwd: pathOf(sidecar(join(dirname(file), "..", "workspace.json")).folder) || undefined,
  });
  for (const request of list(chat.requests)) {
    const text = str(obj(request.message).text) || str(request.message);
    out.at = timeOf(request.timestamp);
    if (request.isSystemInitiated || request.confirmation) out.withhold(text);
    else out.prompt(text, str(request.requestId));
    if (list(obj(request.variableData).variables).some(({ kind }) => kind === "image")) out.note("image");
    readResponse(out, request);
  }
  if (lostAt) out.damaged(`line ${lostAt}, and nothing after it is read`, true);
  return [out.finish()];
}

export const copilotChat: Reader = {
  agent: "copilot-chat",
  folders: (places: Places): string[] =>
    editorFolders(places).flatMap((user) => [
      join(user, "workspaceStorage"),
      join(user, "globalStorage", "emptyWindowChatSessions"),
    ]),
  files: (folder: string, unlisted: Unlisted): string[] =>
    (folder.endsWith("workspaceStorage")
      ? foldersIn(folder).map((workspace) => join(workspace, "chatSessions"))
      : [folder]
    )
      .flatMap((chats) => filesUnder(chats, 0, /\.jsonl?$/, unlisted))
      .filter((file) => file.endsWith("l") || !existsSync(`${file}l`)),
  recognises: (head: string): boolean =>
    /^\s*\{\s*"kind"\s*:\s*[0-3]\s*,\s*"[kv]"|"(?:responderUsername|requesterUsername)"\s*:/.test(head),
  read,
};
