import type { InlayHint } from "vscode-languageserver";
import type { Entry, Range } from "../../core/policy/toml/tree";
import { durationInWords, sizeInWords } from "../../core/words";
import type { Policy } from "../documents";
import { lastUpTo } from "../place";

/** "100 MiB" or "7 days", for a number that is not plain at a glance. */
export function amountInWords({ key, value }: Entry): string | undefined {
  if (value.kind !== "integer") return undefined;
  if (/[_-]bytes$/.test(key) && value.value >= 1024) return sizeInWords(value.value);
  return /[_-]secs$/.test(key) && value.value >= 60 ? durationInWords(value.value) : undefined;
}

export const keysIn = ({ config: { keys } }: Policy, { start, end }: Range): Entry[] =>
  keys.slice(Math.max(0, lastUpTo(keys, start)), lastUpTo(keys, end) + 1);

export function unitHints(policy: Policy, range: Range): InlayHint[] {
  return keysIn(policy, range).flatMap((entry) => {
    const label = amountInWords(entry);
    return label ? { position: policy.document.positionAt(entry.value.end), label, paddingLeft: true } : [];
  });
}
