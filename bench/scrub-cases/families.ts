import { Random } from "../random";
import type { Case } from "./case";
import { base64, type Maker } from "./values";

/** In a template `§` stands for the value. Without a maker, the whole template is the value. */
export type Family = [group: Case["group"], kind: string, value: Maker | null, templates: string[]];
type Wrapping = (text: string, value: string) => [text: string, value: string];

const ROUNDS = 4;
const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const record = (text: string): string => JSON.stringify({ type: "tool_result", content: `Output:\n${text}\n` });
const byLine =
  (change: (line: string, number: number) => string): Wrapping =>
  (text, value) => [text.split("\n").map(change).join("\n"), value];

const WRAPPINGS: Record<string, Wrapping> = {
  "JSON escapes": (text, value) => [record(text), escaped(value)],
  "nested JSON": (text, value) => [record(record(text)), escaped(escaped(value))],
  "URL encoding": (text, value) => [`GET /log?line=${encodeURIComponent(text)} 200`, encodeURIComponent(value)],
  base64: (text, value) => {
    const from = Math.ceil(text.indexOf(value) / 3) * 4;
    const to = Math.floor((text.indexOf(value) + value.length) / 3) * 4;
    return [`echo ${base64(text)} | base64 -d`, base64(text).slice(from, to)];
  },
  "colour codes": (text, value) => [`\x1b[0m${text.replace(value, () => `\x1b[1;32m${value}\x1b[0m`)}`, value],
  "line numbers": byLine((line, number) => `${String(number + 8).padStart(6)}→${line}`),
  "tabbed line numbers": byLine((line, number) => `${String(number + 98).padStart(6)}\t${line}`),
  "grep prefixes": byLine((line, number) => `deploy/notes.txt:${number + 3}:${line}`),
  "diff markers": byLine((line) => `+${line}`),
  "removed lines": byLine((line) => `-${line}`),
};

/** Every template several times as it is, and once in a wrapping. */
export function expand(families: Family[], seed: number): Case[] {
  const random = new Random(seed);
  const cases: Case[] = [];
  for (const [group, kind, make, templates] of families) {
    for (const template of templates) {
      for (let round = 0; round <= ROUNDS; round++) {
        const value = make ? make(random) : template;
        const text = template.split("§").join(value);
        if (round < ROUNDS) {
          if (make || round === 0) cases.push({ group, kind, text, value });
          continue;
        }
        const [name, wrap] = random.pick(Object.entries(WRAPPINGS));
        if (value.includes("\n") && !name.includes("JSON")) continue;
        const [wrapped, shown] = wrap(text, value);
        cases.push({ group, kind: group === "secret" ? name : "wrapped", text: wrapped, value: shown });
      }
    }
  }
  return cases;
}

/** A key block whose second line is the value. */
export function keyBlock(label: string, separator = "\n", closed = true): string {
  const random = new Random(label.length);
  const edge = (word: string): string => `-----${word} ${label}-----`;
  const lines = [edge("BEGIN"), random.text(64), "§", random.text(64)];
  return (closed ? [...lines, `${random.text(22)}==`, edge("END")] : lines).join(separator);
}
