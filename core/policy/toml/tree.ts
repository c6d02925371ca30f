/** Offsets into the text, in UTF-16 units. */
export interface Range {
  start: number;
  end: number;
}

export interface Text extends Range {
  kind: "string";
  value: string;
}

export interface Integer extends Range {
  kind: "integer";
  value: number;
}

export interface List extends Range {
  kind: "array";
  items: Value[];
  /** Made by `[[headers]]`, so that another may add to it. */
  ofHeaders: boolean;
}

/** Its range is its header, its key, or for an inline table its braces. */
export interface Table extends Range {
  kind: "table";
  entries: Map<string, Entry>;
  origin: "implied" | "header" | "dotted" | "inline";
  /** A line in it could not be read, so a key that seems to be missing may be there. */
  broken: boolean;
}

export type Value =
  | Text
  | Integer
  | List
  | Table
  | (Range & ({ kind: "boolean"; value: boolean } | { kind: "float" | "datetime" | "invalid" }));

/** Its range is its key. */
export interface Entry extends Range {
  key: string;
  value: Value;
  table: Table;
}

export interface Fault extends Range {
  message: string;
}

export interface Toml {
  text: string;
  root: Table;
  faults: Fault[];
  comments: Range[];
  /** Every key in the order written, a header's and a half-typed one too. */
  keys: Entry[];
  /** The stretch of text under each header, and inside each inline table. An inner one comes after its outer. */
  scopes: (Range & { table: Table })[];
}

export const valueAt = (table: Table | undefined, key: string): Value | undefined => table?.entries.get(key)?.value;

function ofKind<Kind extends Value["kind"]>(
  kind: Kind,
  value: Value | undefined,
): (Value & { kind: Kind }) | undefined {
  return value?.kind === kind ? (value as Value & { kind: Kind }) : undefined;
}

export const textAt = (table: Table | undefined, key: string): Text | undefined =>
  ofKind("string", valueAt(table, key));
export const integerAt = (table: Table | undefined, key: string): Integer | undefined =>
  ofKind("integer", valueAt(table, key));
export const tableAt = (table: Table | undefined, key: string): Table | undefined =>
  ofKind("table", valueAt(table, key));
export const listAt = (table: Table | undefined, key: string): List | undefined => ofKind("array", valueAt(table, key));
export const flagAt = (table: Table | undefined, key: string): boolean | undefined =>
  ofKind("boolean", valueAt(table, key))?.value;
export const textsAt = (table: Table | undefined, key: string): Text[] =>
  listAt(table, key)?.items.filter((item) => item.kind === "string") ?? [];
export const tablesAt = (table: Table | undefined, key: string): Table[] =>
  listAt(table, key)?.items.filter((item) => item.kind === "table") ?? [];

/** Those of these keys that the table has. */
export function entriesAt(table: Table | undefined, ...keys: string[]): Entry[] {
  const entries: Entry[] = [];
  for (const key of keys) {
    const entry = table?.entries.get(key);
    if (entry) entries.push(entry);
  }
  return entries;
}

/** Its key never got a value, so what looks like that key may be any stray text, such as a secret. */
export const isUnfinished = (value: Value): boolean =>
  value.kind === "invalid" ||
  (value.kind === "table" &&
    value.origin === "dotted" &&
    [...value.entries.values()].every((entry) => isUnfinished(entry.value)));

export const covers = ({ start, end }: Range, offset: number): boolean => start <= offset && offset <= end;
