import { basename, dirname, isAbsolute, join } from "node:path";
import type { Database } from "sql.js";
import { rowsOf } from "../../sqljs";
import { type Depth, SessionBuilder } from "../builder";
import { headOf, readDocument, sidecar } from "../files";
import { isObject, type Json, list, obj, parsed, str, textOf, timeOf } from "../json";
import { isDatabase, withLiveDatabase } from "../live-sqlite";
import type { Session } from "../model";
import type { Places, Reader } from "../reader";
import { filesUnder, type Unlisted } from "../walk";

const SESSION_FILE = /^\s*\{[^{}]*"id"\s*:\s*"ses_/;
/** Either of an export's two parts may come first, and plain fields may come before both. */
const EXPORT = /^\s*\{[^{}]*(?:"info"\s*:\s*\{|"messages"\s*:\s*\[\s*(?:\]|\{\s*"(?:info|parts)"))/;
const NAMES_SESSION = /"(?:id|sessionID)"\s*:\s*"ses_/;

interface Message {
  id: string;
  /** Not an object if its row cannot be read. */
  info: unknown;
  parts: Json[];
}

/** A session's messages, in order, from whichever of OpenCode's stores holds them. */
type Store = (sessionId: string) => Iterable<Message>;

function readMessages(out: SessionBuilder, store: Store, sessionId: string, depth: number): void {
  for (const { id, info, parts } of store(sessionId)) {
    if (!isObject(info)) {
      out.damaged(`message ${id}`, true);
      continue;
    }
    out.at = timeOf(obj(info.time).created);
    const texts = parts.filter(({ type }) => type === "text");
    if (info.role === "user") {
      const typed = texts.filter(({ synthetic, ignored }) => !synthetic && !ignored);
      const attached = parts.some(({ type }) => type === "file");
      out.withhold(textOf(texts.filter((part) => !typed.includes(part))));
      if (typed.length || attached) out.prompt(textOf(typed), id);
      if (attached) out.note("image");
    } else if (info.role !== "assistant" || info.summary === true) out.withhold(textOf(texts));
    else {
      for (const part of parts) {
        if (part.type === "text") out.reply(str(part.text));
        if (part.type !== "tool") continue;
        const [call, state] = [`${id} ${part.callID ?? part.id}`, obj(part.state)];
        const child = str(obj(state.metadata).sessionId);
        out.call(call, str(part.tool ?? part.name), state.input, state.status === "completed" ? undefined : []);
        out.result(call, str(state.output) || textOf(state.content) || str(state.error), state.status === "error");
        if (child && child !== sessionId && depth < 5)
          out.within(call, () => readMessages(out, store, child, depth + 1));
      }
      if (obj(info.error).name === "MessageAbortedError") out.note("interrupted");
    }
  }
}

function sessionOf(file: string, depth: Depth, info: Json, store: Store): Session {
  const out = new SessionBuilder({ agent: "opencode", id: str(info.id), file }, depth);
  Object.assign(out, { cwd: str(info.directory) || undefined, version: str(info.version) });
  readMessages(out, store, str(info.id), 0);
  return out.finish();
}

/** Only the session tables are read. Others hold account secrets. */
function readDatabase(database: Database, file: string, depth: Depth, wanted: string | undefined): Session[] {
  const rows = (sql: string, ...values: unknown[]): Json[] => rowsOf<Json>(database, sql, values);
  function* first(sessionId: string): Iterable<Message> {
    for (const { id, data } of rows(
      "select id, data from message where session_id = ? order by time_created, id",
      sessionId,
    )) {
      const parts = rows("select data from part where message_id = ? order by id", id).map((part) =>
        parsed(str(part.data)),
      );
      yield { id: str(id), info: parts.every(isObject) ? parsed(str(data)) : undefined, parts: list(parts) };
    }
  }
  const second: Store = (sessionId) =>
    rows("select id, type, data from session_message where session_id = ? order by seq", sessionId).map(
      ({ id, type, data }) => {
        const message = parsed(str(data));
        return {
          id: str(id),
          info: isObject(message) && { ...message, role: type },
          parts: type === "assistant" ? list(obj(message).content) : [{ type: "text", text: obj(message).text }],
        };
      },
    );
  const tables = rows("select name from sqlite_master where name in ('session', 'session_v2') order by name").map(
    ({ name }) => str(name),
  );
  // A migration leaves stale rows under the same ids, so the later generation replaces the earlier.
  const sessions = new Map(
    tables.flatMap((table) =>
      rows(
        `select id, directory, version from ${table} where parent_id is null and id = coalesce(?, id)`,
        wanted ?? null,
      ).map((info) => [info.id, { info, store: table === "session" ? first : second }] as const),
    ),
  );
  return [...sessions.values()].map(({ info, store }) => sessionOf(file, depth, info, store));
}

const messageFolder = (file: string, sessionId: string): string =>
  join(dirname(file), "..", "..", "message", basename(sessionId));

/** An export, or one session of the oldest store, which has a file for each message and part. */
function readJson(file: string, depth: Depth): Session[] {
  const document = obj(readDocument(file));
  const info = obj(document.info ?? document);
  const jsonIn = (folder: string): string[] => filesUnder(folder, 0, /\.json$/).sort();
  const exported: Store = (id) =>
    (id === info.id ? list(document.messages) : []).map((message) => ({
      id: str(obj(message.info).id),
      info: message.info,
      parts: list(message.parts),
    }));
  const inFiles: Store = (id) =>
    jsonIn(messageFolder(file, id)).map((path) => ({
      id: basename(path, ".json"),
      info: sidecar(path).role && sidecar(path),
      parts: jsonIn(join(path, "..", "..", "..", "part", basename(path, ".json"))).map(sidecar),
    }));
  return info.parentID && !document.messages
    ? []
    : [sessionOf(file, depth, info, document.messages ? exported : inFiles)];
}

export const opencode: Reader = {
  agent: "opencode",
  folders({ home, env }: Places): string[] {
    const folder = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
    return [
      folder,
      ...(env.OPENCODE_DB ? [isAbsolute(env.OPENCODE_DB) ? env.OPENCODE_DB : join(folder, env.OPENCODE_DB)] : []),
    ];
  },
  files: (folder: string, unlisted: Unlisted): string[] =>
    basename(folder) === "opencode"
      ? [
          ...filesUnder(folder, 0, /^opencode.*\.db$/, unlisted),
          ...filesUnder(join(folder, "storage", "session"), 1, /\.json$/, unlisted),
        ]
      : [folder],
  recognises: (head: string, file: string): boolean =>
    isDatabase(head)
      ? /CREATE TABLE .?(?:part|session_message)\b|drizzle_migrations/.test(head) || /^opencode/.test(basename(file))
      : SESSION_FILE.test(head) || (EXPORT.test(head) && NAMES_SESSION.test(head)),
  companions: (file: string): string[] => [
    file.endsWith(".json") ? messageFolder(file, basename(file, ".json")) : `${file}-wal`,
  ],
  read: (file: string, depth: Depth, id?: string): Promise<Session[]> | Session[] =>
    isDatabase(headOf(file))
      ? withLiveDatabase(file, (database) => readDatabase(database, file, depth, id))
      : readJson(file, depth),
};
