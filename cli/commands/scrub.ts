import { DocketError } from "../../core/errors";
import { countsInWords } from "../../core/scrub/classes";
import { scrub } from "../../core/scrub/scrubber";
import { warn } from "../output";

const LARGEST_INPUT = 256 << 20;

/** Reads everything before it writes anything: a value recognised on the last line must also go from the first. */
export async function scrubInput(): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LARGEST_INPUT)
      throw new DocketError(
        "The input is over 256 MiB, which is the most that is scrubbed at once. Nothing was written.",
      );
    chunks.push(chunk);
  }
  let input: string;
  try {
    input = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new DocketError("The input is not UTF-8 text, so its secrets could not be found. Nothing was written.");
  }
  const { text, counts } = scrub(input);
  process.stdout.write(text);
  warn(`Removed: ${countsInWords(counts).join(", ") || "nothing"}`);
}
