import { basename, join } from "node:path";
import type { Database } from "sql.js";
import { rowsOf } from "../../sqljs";
import { type Depth, SessionBuilder } from "../builder";
import { editorFolders, headOf, pathOf } from "../files";
import { formatNamed, isObject, type Json, list, obj, parsed, str, tagged, textOf, timeOf } from "../json";
import { eachRecord } from "../lines";
import { isDatabase, withLiveDatabase } from "../live-sqlite";
import type { Edit, Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, foldersIn, type Unlisted } from "../walk";

/** Only this table is read. The other holds the login token. */
const valueAt = (database: Database, key: string): string =>
  str(rowsOf<Json>(database, "select cast(value as text) as value from cursorDiskKV where key = ?", [key])[0]?.value);

function readTool(out: SessionBuilder, database: Database, id: string, tool: Json): void {
  const input = { ...obj(parsed(str(tool.params))), ...obj(parsed(str(tool.rawArgs))) };
  const result = obj(parsed(str(tool.result)));
  const failed = tool.userDecision === "rejected" || ["error", "cancelled"].includes(str(tool.status));
  // Newer edits only point at whole copies of the file, before and after.
  const [removed = "", added] = [result.beforeContentId, result.afterContentId].map((key) =>
    str(key).startsWith("composer.content.") ? valueAt(database, str(key)) : undefined,
  );
  const edits: Edit[] | undefined =
    added === undefined ? undefined : [{ path: str(input.relativeWorkspacePath), added, removed }];
  out.call(id, str(tool.name), input, failed ? [] : edits);
  out.result(id, str(result.output) || str(tool.result), failed);
}

function readComposer(out: SessionBuilder, database: Database, id: string, composer: Json, nested: boolean): void {
  const children = Array.isArray(composer.subagentComposerIds) && !nested ? composer.subagentComposerIds.map(str) : [];
  const calls: { id: string; at: number }[] = [];
  for (const header of list(composer.fullConversationHeadersOnly ?? composer.conversation)) {
    const bubbleId = str(header.bubbleId);
    const bubble = composer.fullConversationHeadersOnly
      ? parsed(valueAt(database, `bubbleId:${id}:${bubbleId}`))
      : header;
    if (!isObject(bubble)) {
      if (header.type === 1) out.damaged(`message ${bubbleId}`, true);
      continue;
    }
    out.at = timeOf(bubble.createdAt) ?? out.at;
    if (bubble.type === 1 && !bubble.isSimulatedMsg && (bubble.text || list(bubble.images).length))
      out.prompt(str(bubble.text), bubbleId);
    else if (bubble.type === 2 && !bubble.isThought) out.reply(str(bubble.text));
    if (list(bubble.images).length) out.note("image");
    if (!obj(bubble.toolFormerData).name) continue;
    readTool(out, database, bubbleId, obj(bubble.toolFormerData));
    if (/task|agent/i.test(str(obj(bubble.toolFormerData).name))) calls.push({ id: bubbleId, at: out.at ?? 0 });
  }
  for (const childId of children) {
    const child = obj(parsed(valueAt(database, `composerData:${childId}`)));
    out.within(calls.findLast(({ at }) => at <= (timeOf(child.createdAt) ?? 0))?.id ?? "", () =>
      readComposer(out, database, childId, child, true),
    );
  }
}

function readDatabase(database: Database, file: string, depth: Depth, wanted: string | undefined): Session[] {
  const ids = wanted
    ? [wanted].filter((id) => valueAt(database, `composerData:${id}`))
    : rowsOf<Json>(
        database,
        "select substr(key, 14) as id from cursorDiskKV where key > 'composerData:' and key < 'composerData;'",
      ).map(({ id }) => str(id));
  const children = new Set<unknown>();
  const sessions = ids.map((id) => {
    const composer = obj(parsed(valueAt(database, `composerData:${id}`)));
    const out = new SessionBuilder({ agent: "cursor", id, file }, depth);
    Object.assign(out, {
      at: timeOf(composer.createdAt),
      version: formatNamed(composer._v),
      cwd: pathOf(obj(composer.workspaceIdentifier).uri) || undefined,
    });
    for (const child of Array.isArray(composer.subagentComposerIds) ? composer.subagentComposerIds : [])
      children.add(child);
    readComposer(out, database, id, composer, false);
    return out.finish();
  });
  return sessions.filter(({ id }) => !children.has(id));
}

/** A record is a role and a message. If the message comes first and is long, the role is past the end of the head. */
const isTranscript = (head: string): boolean =>
  /^\s*\{\s*"role"\s*:\s*"(?:user|assistant)"\s*,\s*"message"/.test(head) ||
  (/^\s*\{\s*"message"\s*:\s*\{\s*"content"/.test(head) &&
    /\}\s*,\s*"role"\s*:\s*"(?:user|assistant)"\s*\}\s*$|<user_query>/m.test(head));

/** The mirror that Cursor writes for its agent. It has no results and no times. */
function readTranscript(file: string, depth: Depth): Session[] {
  const out = new SessionBuilder({ agent: "cursor", id: basename(file, ".jsonl"), file }, depth);
  eachRecord(file, {
    record({ role, message }, line): void {
      const { content } = obj(message);
      const typed = role === "user" ? tagged(textOf(content), "user_query") : undefined;
      if (role === "user") out.withhold(textOf(content));
      if (typed !== undefined) out.prompt(typed.trim());
      for (const [index, block] of role === "assistant" ? list(content).entries() : []) {
        if (block.type === "text") out.reply(str(block.text));
        if (block.type === "tool_use") out.call(`${line} ${index}`, str(block.name), block.input);
      }
    },
    damaged: (text, line) =>
      out.damaged(`line ${line}`, !text.startsWith('{"role":"assistant"') || text.includes("<user_query>")),
  });
  return [out.finish()];
}

export const cursor: Reader = {
  agent: "cursor",
  folders: (places: Places): string[] => [
    ...editorFolders(places)
      .filter((user) => /cursor/i.test(user))
      .map((user) => join(user, "globalStorage")),
    join(places.home, ".cursor", "projects"),
  ],
  files: (folder: string, unlisted: Unlisted): string[] =>
    folder.endsWith("projects")
      ? foldersIn(folder).flatMap((project) => filesUnder(join(project, "agent-transcripts"), 1, /\.jsonl$/, unlisted))
      : filesUnder(folder, 0, /^state\.vscdb$/, unlisted),
  recognises: (head: string): boolean => (isDatabase(head) ? head.includes("cursorDiskKV") : isTranscript(head)),
  companions: (file: string): string[] => [`${file}-wal`],
  read: (file: string, depth: Depth, id?: string): Promise<Session[]> | Session[] =>
    isDatabase(headOf(file))
      ? withLiveDatabase(file, (database) => readDatabase(database, file, depth, id))
      : readTranscript(file, depth),
};
