import type { Counts } from "./classes";
import type { Removal, Scrubbed } from "./scrubber";

/** Numbers placeholders in the order they are sent, so that no number betrays a value in text that stays behind. */
export class Placeholders {
  readonly counts: Counts = {};
  private readonly labels = new Map<number, string>();
  private readonly highest: Counts = {};

  /** Placeholders that the text already had, which stand for other values. */
  private readonly taken = new Set<string>();

  fill(parts: Scrubbed): string {
    return this.pieces(parts).join("");
  }

  pieces(parts: Scrubbed): string[] {
    for (const part of parts) {
      if (typeof part === "string")
        for (const label of part.match(/\[REDACTED:[a-z-]{1,20}-\d{1,7}\]/g) ?? []) this.taken.add(label);
    }
    return parts.map((part) => (typeof part === "string" ? part : this.label(part)));
  }

  private label({ class: name, id }: Removal): string {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    let label = this.labels.get(id);
    if (!label) {
      do {
        this.highest[name] = (this.highest[name] ?? 0) + 1;
        label = `[REDACTED:${name}-${this.highest[name]}]`;
      } while (this.taken.has(label));
      this.labels.set(id, label);
    }
    return label;
  }
}
