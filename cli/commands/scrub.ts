import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { envSecrets } from "../../core/consent/env-secrets";
import { DocketError } from "../../core/errors";
import { countsInWords } from "../../core/scrub/classes";
import { Placeholders } from "../../core/scrub/placeholders";
import { Scrubber } from "../../core/scrub/scrubber";
import { warn } from "../output";

const LARGEST_INPUT = 256 << 20;
const BATCH = 1 << 16;

async function readInput(): Promise<Buffer> {
  // The system gives it memory only as it is filled.
  const input = Buffer.allocUnsafe(LARGEST_INPUT);
  let size = 0;
  for await (const chunk of process.stdin) {
    if (size + chunk.length > LARGEST_INPUT)
      throw new DocketError(
        "The input is over 256 MiB, which is the most that is scrubbed at once. Nothing was written.",
      );
    size += chunk.copy(input, size);
  }
  return input.subarray(0, size);
}

/** Reads everything before it writes anything: a value recognised on the last line must also go from the first. */
export async function scrubInput(): Promise<void> {
  const input = await readInput();
  if (!isUtf8(input))
    throw new DocketError("The input is not UTF-8 text, so its secrets could not be found. Nothing was written.");
  const placeholders = new Placeholders();
  let batch = "";
  for (const piece of placeholders.pieces(new Scrubber({ secrets: envSecrets(".") }).learn(input)())) {
    batch += piece;
    if (batch.length < BATCH) continue;
    if (!process.stdout.write(batch, "latin1")) await once(process.stdout, "drain");
    batch = "";
  }
  process.stdout.write(batch, "latin1");
  warn(`Removed: ${countsInWords(placeholders.counts).join(", ") || "nothing"}`);
}
