import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { isObject, type Json, parsed } from "./json";

const CHUNK = 1 << 20;
/** The longest line reported in the field is 18 MB. */
const LONGEST_LINE = 128 << 20;
const NEWLINE = 10;

export type Source = string | Iterable<Buffer>;

/** Each chunk is valid only until the next is asked for. */
export function* chunksOf(file: string, most = CHUNK): Iterable<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    const chunk = Buffer.allocUnsafeSlow(Math.min(most, fstatSync(descriptor).size || most));
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
      yield chunk.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Streams a file's lines, split on the newline byte alone. The bytes are valid only during the call.
 * A line past the limit arrives cut short, which its reader then sees as damage.
 */
export function eachLine(source: Source, visit: (line: Buffer, number: number, finished: boolean) => void): void {
  let held: Buffer[] = [];
  let heldSize = 0;
  let number = 0;
  for (const chunk of typeof source === "string" ? chunksOf(source) : source) {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const tail = chunk.subarray(from, end);
      visit(heldSize ? Buffer.concat([...held, tail]) : tail, ++number, true);
      if (heldSize) held = [];
      heldSize = 0;
      from = end + 1;
    }
    if (from < chunk.length && heldSize < LONGEST_LINE) {
      held.push(Buffer.from(chunk.subarray(from)));
      heldSize += chunk.length - from;
    }
  }
  if (heldSize) visit(Buffer.concat(held), ++number, false);
}

export interface RecordVisitor {
  record(record: Json, line: number): void;
  /** A line that is not a JSON object. An unfinished last line is not damage: it may still be on its way. */
  damaged(text: string, line: number): void;
  /** Spares the parsing of a line that cannot matter. */
  skip?: ((line: Buffer) => boolean) | undefined;
}

export function eachRecord(source: Source, visitor: RecordVisitor): void {
  eachLine(source, (bytes, line, finished) => {
    if (visitor.skip?.(bytes)) return;
    const text = bytes.toString().trim();
    if (!text) return;
    const record = parsed(text);
    if (isObject(record)) visitor.record(record, line);
    else if (finished) visitor.damaged(text, line);
  });
}
