import { readFileSync, statSync } from "node:fs";
import { codeOf, DocketError } from "../core/errors";

const FAULTS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "This is a folder.",
  EACCES: "You may not read this file.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "This file is not UTF-8 text.",
};

export function readText(file: string, largest: number, tooLarge: string): string {
  try {
    if (statSync(file).size > largest) throw new DocketError(tooLarge);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const fault = FAULTS[codeOf(error) ?? ""];
    throw fault ? new DocketError(fault) : error;
  }
}
