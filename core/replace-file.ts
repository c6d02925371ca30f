import { renameSync, rmSync, writeFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { randomId } from "./protocol/ids";

/** Replaces a private file whole, or throws and leaves it as it was, a nearly full disk included. */
export async function replaceFile(file: string, data: string | Uint8Array): Promise<void> {
  const temporary = `${file}.${randomId(4)}`;
  try {
    await writeFile(temporary, data, { mode: 0o600, flush: true });
    await rename(temporary, file);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** The same, for threads and moments that may block. */
export function replaceFileSync(file: string, data: string | Uint8Array): void {
  const temporary = `${file}.${randomId(4)}`;
  try {
    writeFileSync(temporary, data, { mode: 0o600, flush: true });
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}
