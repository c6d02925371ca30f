import { renameSync, rmSync, writeFileSync } from "node:fs";
import { randomId } from "./protocol/ids";

/** Replaces a private file whole, or throws and leaves it as it was. For threads and moments that may block. */
export function replaceFileSync(file: string, data: string | Uint8Array): void {
  const temporary = `${file}.${randomId(4)}`;
  try {
    writeFileSync(temporary, data, { mode: 0o600, flush: true });
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}
