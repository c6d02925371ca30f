import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { replaceFileSync } from "../replace-file";
import { eachRecord } from "./lines";
import type { Cycle, Session, SessionKey } from "./model";

export const keptFolder = (home: string): string => join(home, "kept");
export const keptName = ({ agent, id }: SessionKey): string => `${sha256(`${agent} ${id}`).slice(0, 32)}.jsonl`;

/** Keeps a private copy of a session that an incident points at, since agents delete their own after a month. */
export function keepSession(folder: string, { cycles, unsent, edits: _edits, ...header }: Session): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lines = [
    { version: 1, header },
    ...cycles.map((cycle) => ({ cycle })),
    ...unsent.map((text) => ({ unsent: text })),
  ];
  replaceFileSync(
    join(folder, keptName(header)),
    Buffer.concat(lines.map((line) => Buffer.from(`${JSON.stringify(line)}\n`))),
  );
}

export function keptSession(folder: string, key: SessionKey): Session | undefined {
  const file = join(folder, keptName(key));
  if (!existsSync(file)) return undefined;
  const session: Session = { ...key, cycles: [], edits: [], commits: [], damage: [], unsent: [] };
  eachRecord(file, {
    record(record): void {
      if (record.cycle) session.cycles.push(record.cycle as Cycle);
      else if (record.header) Object.assign(session, record.header);
      else session.unsent.push(record.unsent as string);
    },
    damaged(_text, line): void {
      throw new DocketError(`Docket's copy of this session is damaged at line ${line} of ${file}.`);
    },
  });
  return session;
}
