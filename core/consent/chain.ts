import { DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { isSignedBy } from "../protocol/signatures";
import { isObject, parsed } from "../sessions/json";
import { type Entry, LOG_VERSION } from "./events";

export class DamagedLog extends DocketError {
  constructor(
    readonly entry: number,
    fault: string,
  ) {
    super(`Entry ${entry} of the consent log ${fault}.`);
  }
}

export const hashOf = ({ seq, prev, at, event }: Omit<Entry, "hash" | "signature">): string =>
  sha256(JSON.stringify([seq, prev, at, event]));
export const entryStatement = (hash: string): string => `docket-log-v1 ${hash}`;

/**
 * The entries of a log's finished lines. It throws for the first that breaks the chain or lacks the device's signature.
 * Without `publicKey` this is an audit: the log's own first entry names the key, and every signature is checked.
 */
export function verifiedEntries(text: string, publicKey?: string): Entry[] {
  const entries: Entry[] = [];
  let fault: DamagedLog | undefined;
  for (const line of text
    .replace(/^\uFEFF/, "")
    .split("\n")
    .slice(0, -1)) {
    if (!line.trim()) continue;
    const seq = entries.length + 1;
    const entry = parsed(line) as Entry;
    if (!isObject(entry) || !isObject(entry.event)) fault = new DamagedLog(seq, "cannot be read");
    else if (entry.seq !== seq || entry.prev !== (entries.at(-1)?.hash ?? ""))
      fault = new DamagedLog(seq, "does not follow the one before it");
    else if (entry.hash !== hashOf(entry)) fault = new DamagedLog(seq, "has been changed");
    if (fault) break;
    entries.push(entry);
  }
  const first = entries[0]?.event;
  if (first?.type !== "linked") throw fault ?? new DamagedLog(1, "is missing");
  if (first.version > LOG_VERSION)
    throw new DocketError(`The consent log is of version ${first.version}, which needs a newer Docket.`);
  const unsigned = (entry: Entry): boolean =>
    !isSignedBy(publicKey ?? first.link.publicKey, entryStatement(entry.hash), entry.signature);
  // The last signature covers the whole chain, so the others are needed only to say where a forgery begins.
  const forged = publicKey && !unsigned(entries.at(-1) as Entry) ? undefined : entries.find(unsigned);
  if (forged) throw new DamagedLog(forged.seq, "is not signed by this device");
  if (fault) throw fault;
  return entries;
}
