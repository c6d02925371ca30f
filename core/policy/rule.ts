import { distance } from "fastest-levenshtein";
import type { Config, Index } from "./config";
import { type Entry, type Range, type Table, type Text, textsAt } from "./toml/tree";

export type Severity = "error" | "warning" | "info";

export interface Fix {
  title: string;
  edits: (Range & { text: string })[];
}

export type Report = (where: Range, message: string, fix?: Fix) => void;

/** One mistake. Its name is its code, its heading in docs/rules.md, and the word that suppresses it. */
export interface Rule {
  name: string;
  /** An error is what Peryx refuses. A warning is what it accepts and cannot mean. */
  severity: Severity;
  check(config: Config, report: Report): void;
}

export function indexRule(
  name: string,
  severity: Severity,
  check: (index: Index, report: Report, config: Config) => void,
): Rule {
  return {
    name,
    severity,
    check(config: Config, report: Report): void {
      for (const index of config.indexes) check(index, report, config);
    },
  };
}

/** Calls `visit` for each string in each of these lists. */
export function eachText(
  table: Table | undefined,
  keys: readonly string[],
  visit: (text: Text, key: string) => void,
): void {
  if (table)
    for (const key of keys) if (table.entries.has(key)) for (const text of textsAt(table, key)) visit(text, key);
}

/** Reports each text that an earlier one equals. */
export function repeats(texts: readonly (Text | undefined)[], report: Report, message: string): void {
  const seen = new Set<string>();
  for (const text of texts) {
    if (text && seen.has(text.value)) report(text, message);
    if (text) seen.add(text.value);
  }
}

/** The one candidate that a word is a slip of the fingers for. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replaceAll("-", "_");
  let best: { name?: string; cost: number } = { cost: Math.max(2, word.length / 3) + 0.01 };
  let looked = 0;
  for (const name of word.length > 60 ? [] : candidates) {
    const cost = distance(plain(word), plain(name));
    if (cost <= best.cost && cost < word.length) best = cost < best.cost ? { name, cost } : { cost };
    if (++looked === 200) break;
  }
  return best.name;
}

export const replaceWith = ({ start, end }: Range, text: string, title = `Change to ${text}`): Fix => ({
  title,
  edits: [{ start, end, text }],
});

export const replaceText = (text: Text, ...values: string[]): Fix =>
  replaceWith(text, values.map((value) => JSON.stringify(value)).join(", "));

export function removeItem(config: Config, item: Range): Fix {
  const comma = /^[ \t]*,[ \t]*/.exec(config.text.slice(item.end, item.end + 40))?.[0].length ?? 0;
  const before = comma
    ? 0
    : (/,[ \t]*$/.exec(config.text.slice(Math.max(0, item.start - 40), item.start))?.[0].length ?? 0);
  return replaceWith({ start: item.start - before, end: item.end + comma }, "", "Remove this entry");
}

/** Offered only for a key that has its lines to itself. */
export function removeEntry({ text }: Config, { key, start, value }: Entry): Fix | undefined {
  const indent = /(?:^|\n)([ \t]*)$/.exec(text.slice(Math.max(0, start - 40), start))?.[1];
  const rest = /^[ \t]*(?:\r?\n|$)/.exec(text.slice(value.end, value.end + 40))?.[0];
  return indent === undefined || rest === undefined
    ? undefined
    : replaceWith({ start: start - indent.length, end: value.end + rest.length }, "", `Remove ${key}`);
}
