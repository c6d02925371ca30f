/** An object from an agent's file. Nothing about its fields can be assumed, so each is read through these. */
export type Json = Readonly<Record<string, unknown>>;

const EMPTY: Json = Object.freeze({});

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const obj = (value: unknown): Json => (isObject(value) ? value : EMPTY);
export const str = (value: unknown): string => (typeof value === "string" ? value : "");
export const list = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A string as it is, or the `text` of each part in a list. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return list(content)
    .map((part) => str(part.text))
    .filter(Boolean)
    .join("\n");
}

export function timeOf(value: unknown): number | undefined {
  return (typeof value === "number" ? value : Date.parse(str(value))) || undefined;
}

/** Stands for the agent's version in a file that records only its format's. */
export const formatNamed = (version: unknown): string | undefined =>
  version === undefined ? undefined : `format ${version}`;

/** The content of the first `<name>…</name>` in a text. */
export function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + name.length + 2, end);
}
