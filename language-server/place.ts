import { type Config, type Index, indexAt } from "../core/policy/config";
import { type Field, fieldIn } from "../core/policy/schema/types";
import { covers, type Entry, type Value } from "../core/policy/toml/tree";

export interface Place {
  entry: Entry;
  field: Field | undefined;
  index: Index | undefined;
  onKey: boolean;
  /** The single value under the cursor, be it the key's own or an item of its list. */
  value: Value | undefined;
}

/** The position of the last of some sorted things that starts at or before an offset, or -1. */
export function lastUpTo(sorted: readonly { start: number }[], offset: number): number {
  let low = -1;
  for (let high = sorted.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if ((sorted[middle]?.start ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The key that an offset is on, or in the value of. */
export function placeAt(config: Config, offset: number): Place | undefined {
  const entry = config.keys[lastUpTo(config.keys, offset)];
  if (!entry) return undefined;
  const { value } = entry;
  const onKey = covers(entry, offset);
  const afterEquals = value.kind === "invalid" && /^[ \t]*=[ \t]*$/.test(config.text.slice(entry.end, offset));
  const inline = value.start >= entry.end && value.kind !== "table";
  if (
    !onKey &&
    !afterEquals &&
    !(
      inline &&
      (covers(value, offset) ||
        (value.kind === "array" && config.text[value.end - 1] !== "]" && !config.text.slice(value.end, offset).trim()))
    )
  )
    return undefined;
  const single = value.kind === "array" ? value.items[lastUpTo(value.items, offset)] : value;
  return {
    entry,
    onKey,
    field: fieldIn(config.fields.get(entry.table), entry.key),
    index: indexAt(config, offset),
    value: !onKey && single && covers(single, offset) ? single : undefined,
  };
}
