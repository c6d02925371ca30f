export const MINUTE = 60_000;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : nouns}`;
}

/** "100 MiB" when that is exact, "about 95.4 MiB" when it is rounded. */
export function sizeInWords(bytes: number): string {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  if (power === 0) return plural(bytes, "byte");
  const amount = bytes / 1024 ** power;
  const rounded = Math.round(amount * 10) / 10;
  return `${rounded === amount ? "" : "about "}${rounded} ${"KMGTP"[power - 1]}iB`;
}

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

/** The largest `most` units of a duration: "7 days", "1 hour 30 minutes". */
export function durationInWords(seconds: number, most = 4): string {
  const parts: string[] = [];
  let left = Math.max(0, Math.round(seconds));
  for (const [unit, size] of UNITS) {
    if (left >= size && parts.length < most) parts.push(plural(Math.floor(left / size), unit));
    left %= size;
  }
  return parts.join(" ") || "0 seconds";
}

export function utcTime(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function localTime(at: number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
