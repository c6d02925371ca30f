import { KnownValues } from "./known-values";
import type { Span } from "./rule";
import { View } from "./view";

/** Each byte of a view with ASCII in lower case, one kind of white space, and one quotation mark for every depth of escaping. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(byte)
    .replace(/[A-Z]/, (letter) => letter.toLowerCase())
    .replace(/\s/, " ")
    .replace(/[\x01\x02]/, '"')
    .charCodeAt(0),
);
const SPACE = 32;

/** `origins` holds where each folded byte stood. */
function folded(view: Uint8Array): { bytes: Buffer; origins: Uint32Array } {
  const bytes = Buffer.allocUnsafe(view.length);
  const origins = new Uint32Array(view.length);
  let size = 0;
  for (let at = 0, last = SPACE; at < view.length; at++) {
    const byte = FOLDED[view[at] as number] as number;
    if (byte === SPACE && last === SPACE) continue;
    origins[size] = at;
    bytes[size++] = last = byte;
  }
  return { bytes: bytes.subarray(0, size), origins };
}

/** Letters beyond ASCII keep their case when folded, so each of these is looked for. */
function usualCases(passage: string): string[] {
  const lower = passage.toLowerCase();
  const raised = (letters: RegExp): string => lower.replace(letters, (letter) => letter.toUpperCase());
  return [passage, lower, passage.toUpperCase(), raised(/\p{L}/u), raised(/(?<!\p{L})\p{L}/gu)];
}

/** Finds the developer's marked passages in another case, rewrapped, or escaped as JSON. */
export class MarkedVariants {
  private readonly known = new KnownValues();

  constructor(passages: readonly string[]) {
    for (const form of passages.flatMap(usualCases))
      this.known.add(folded(new View(form).bytes).bytes.toString("latin1").trim(), "marked");
  }

  find(view: View, found: Span[]): void {
    const { bytes, origins } = folded(view.bytes);
    const spans: Span[] = [];
    this.known.find(bytes, bytes.toString("latin1"), spans);
    for (const { start, end } of spans)
      found.push({ start: origins[start] as number, end: (origins[end - 1] as number) + 1, class: "marked" });
  }
}
