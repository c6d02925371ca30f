import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Depth, SessionBuilder } from "../builder";
import { blockEdits } from "../edits";
import { eachLine } from "../lines";
import type { Edit, Session } from "../model";
import type { Places, Reader } from "../reader";

const RUN = /^\uFEFF?# aider chat started at (.+)/;
const REACHES_MODEL = /^(?![/!])|^\/(?:ask|code|architect|context|help)\s+\S/;

/** Each edit follows its file's name: SEARCH/REPLACE blocks, or the whole file in a fence. */
function editsTo(path: string, reply: string): Edit[] {
  const fenced = [...reply.matchAll(/^(.*)\n`{3,}\w*\n([\s\S]*?)^`{3,}$/gm)].filter(
    ([, name = "", body = ""]) => name.includes(path) || body.startsWith(path),
  );
  return fenced.flatMap(([, , body = ""]) =>
    body.includes("<< SEARCH") ? blockEdits(body, path) : [{ path, added: body, removed: "" }],
  );
}

/** One run of Aider. Nothing in the file is escaped, so only their two trailing spaces tell its own lines from a reply's. */
function readRun(out: SessionBuilder, lines: string[]): void {
  const marked = lines.some((line) => /^(?:####|>) .* {2}$/.test(line));
  const kindOf = (line: string): string =>
    marked && !line.endsWith("  ")
      ? "reply"
      : /^####(?: |$)/.test(line)
        ? "input"
        : /^>(?: |$)/.test(line)
          ? "output"
          : "reply";
  let lastReply = "";
  let local = true;
  for (let from = 0, to = 1; from < lines.length; from = to++) {
    const kind = kindOf(lines[from] as string);
    while (to < lines.length && kindOf(lines[to] as string) === kind) to++;
    const own = lines
      .slice(from, to)
      .map((line) => (kind === "reply" ? line : line.replace(/^(?:####|>) ?| {2}$/g, "")));
    const text = own.join("\n").trim();
    if (kind === "input") {
      local = !REACHES_MODEL.test(text) || text === "<blank>";
      if (local) out.withhold(text);
      else out.prompt(text);
    } else if (kind === "reply" && !local && text) {
      lastReply = text.replace(/<(think(?:ing)?[\w-]*)>[\s\S]*?<\/\1>/g, "").trim();
      out.reply(lastReply);
    } else out.withhold(text);
    for (const line of kind === "output" ? own : []) {
      const [, path, hash] = /^Applied edit to (.+)|^Commit ([0-9a-f]{7,40}) /.exec(line) ?? [];
      if (path) out.call(`${from} ${path}`, "edit", { path }, editsTo(path, lastReply));
      if (hash) out.madeCommit(hash);
    }
  }
}

function read(file: string, depth: Depth): Session[] {
  const sessions: Session[] = [];
  let run: { out: SessionBuilder; lines: string[] } | undefined;
  const finish = (): void => {
    if (!run) return;
    readRun(run.out, run.lines);
    sessions.push(run.out.finish());
  };
  eachLine(file, (bytes) => {
    const line = bytes.toString().replace(/\r$/, "");
    const started = RUN.exec(line)?.[1]?.trim();
    if (!started) return void run?.lines.push(line);
    finish();
    const id = started.replace(" ", "T");
    run = {
      out: new SessionBuilder(
        { agent: "aider", id: sessions.at(-1)?.id.startsWith(id) ? `${id}-${sessions.length}` : id, file },
        depth,
      ),
      lines: [],
    };
    Object.assign(run.out, { cwd: dirname(resolve(file)), at: Date.parse(id) || undefined });
  });
  finish();
  return sessions;
}

export const aider: Reader = {
  agent: "aider",
  folders: ({ repos, env }: Places): string[] =>
    repos.map((repo) => resolve(repo, env.AIDER_CHAT_HISTORY_FILE || join(repo, ".aider.chat.history.md"))),
  files: (file: string): string[] => (existsSync(file) ? [file] : []),
  recognises: (head: string): boolean => /^\s*# aider chat started at /.test(head),
  read,
};
