/** A secret or personal case passes if `value` is gone from the scrubbed text, a harmless one if it is kept. */
export type Case = { group: "secret" | "personal" | "harmless"; kind: string; text: string; value: string };

export function passes({ group, value }: Case, scrubbed: string): boolean {
  return scrubbed.includes(value) === (group === "harmless");
}
