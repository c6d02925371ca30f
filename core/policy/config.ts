import { DocketError } from "../errors";
import { normaliseName } from "./distributions";
import { INDEX } from "./schema/index-table";
import { ROOT } from "./schema/root";
import { type Ecosystem, type Field, type Fields, fieldIn, type Role, type Type } from "./schema/types";
import { parseToml } from "./toml/parse";
import {
  type Entry,
  flagAt,
  isUnfinished,
  listAt,
  type Table,
  type Text,
  type Toml,
  tableAt,
  tablesAt,
  textAt,
  textsAt,
  type Value,
} from "./toml/tree";

export const LARGEST_CONFIG = 10_000_000;
export const TOO_LARGE = "This file is over 10 MB, which is the most that Docket checks.";

export interface Index {
  table: Table;
  name: string;
  route: string;
  ecosystem: Ecosystem;
  role: Role | undefined;
  policy: Table | undefined;
  layers: Index[];
  /** It is, or has somewhere beneath it, an index of that role. */
  reachesCache: boolean;
  reachesHosted: boolean;
}

/** A value, and what the schema expects in its place. */
export interface Slot {
  entry: Entry;
  field: Field;
  value: Value;
  type: Type;
}

export interface Config extends Toml {
  indexes: Index[];
  byName: Map<string, Index>;
  /** The keys that each table may have. */
  fields: Map<Table, Fields>;
  /** Values of another kind than expected, and keys that the schema does not know. */
  mistyped: Slot[];
  unknown: Entry[];
  /** Values of the right kind whose type has more to check. */
  constrained: Slot[];
  /** Strings that name an index. */
  references: Text[];
}

/** The first role that fits wins, as in Peryx. */
function roleOf(table: Table): Role | undefined {
  if (table.entries.has("layers")) return "virtual";
  if (listAt(table, "upstream")?.items.length) return "cached";
  return flagAt(table, "hosted") ? "hosted" : undefined;
}

const ecosystemOf = (table: Table): Ecosystem => (textAt(table, "ecosystem")?.value === "oci" ? "oci" : "pypi");

const KINDS: Record<Type["kind"], Value["kind"]> = {
  string: "string",
  word: "string",
  integer: "integer",
  boolean: "boolean",
  list: "array",
  map: "table",
  table: "table",
};

function bindTable(config: Config, table: Table, type: Extract<Type, { kind: "table" }>, ecosystem: Ecosystem): void {
  const fields = typeof type.fields === "function" ? type.fields(table, ecosystem) : type.fields;
  config.fields.set(table, fields);
  for (const entry of table.entries.values()) {
    const field = fieldIn(fields, entry.key);
    if (field) bind(config, entry, field, entry.value, field.type, ecosystem);
    else if (!type.open && !isUnfinished(entry.value)) config.unknown.push(entry);
  }
}

function bind(config: Config, entry: Entry, field: Field, value: Value, type: Type, ecosystem: Ecosystem): void {
  if (value.kind !== KINDS[type.kind]) {
    const allowed =
      value.kind === "invalid" || (type.kind === "boolean" && value.kind === "string" && value.value === type.or);
    if (!allowed) config.mistyped.push({ entry, field, value, type });
  } else if (type.kind === "table" && value.kind === "table")
    bindTable(config, value, type, type === INDEX ? ecosystemOf(value) : ecosystem);
  else if (type.kind === "map" && value.kind === "table")
    for (const each of value.entries.values()) bind(config, each, field, each.value, type.of, ecosystem);
  else if (type.kind === "list" && value.kind === "array") {
    if (type.filled) config.constrained.push({ entry, field, value, type });
    for (const item of value.items) bind(config, entry, field, item, type.of, ecosystem);
  } else {
    if (field.namesIndex && value.kind === "string") config.references.push(value);
    if (type.kind === "string" ? type.problem : type.kind !== "boolean")
      config.constrained.push({ entry, field, value, type });
  }
}

/** Marks every index above those that have a trait. It visits each once, however the layers are tangled. */
function spread(indexes: Index[], above: Map<Index, Index[]>, trait: "reachesCache" | "reachesHosted"): void {
  const queue = indexes.filter((index) => index[trait]);
  for (const index of queue) {
    for (const parent of above.get(index) ?? []) {
      if (!parent[trait]) queue.push(parent);
      parent[trait] = true;
    }
  }
}

export function readConfig(text: string): Config {
  if (text.length > LARGEST_CONFIG) throw new DocketError(TOO_LARGE);
  const toml = parseToml(text);
  const indexes = tablesAt(toml.root, "index").map((table): Index => {
    const name = textAt(table, "name")?.value ?? "";
    const role = roleOf(table);
    return {
      table,
      name,
      role,
      route: textAt(table, "route")?.value ?? name,
      ecosystem: ecosystemOf(table),
      policy: tableAt(table, "policy"),
      layers: [],
      reachesCache: role === "cached",
      reachesHosted: role === "hosted",
    };
  });
  const byName = new Map(indexes.toReversed().map((index) => [index.name, index]));
  const above = new Map<Index, Index[]>();
  for (const index of indexes) {
    for (const { value } of textsAt(index.table, "layers")) {
      const layer = byName.get(value);
      if (!layer) continue;
      index.layers.push(layer);
      above
        .set(layer, above.get(layer) ?? [])
        .get(layer)
        ?.push(index);
    }
  }
  spread(indexes, above, "reachesCache");
  spread(indexes, above, "reachesHosted");
  const config: Config = {
    ...toml,
    indexes,
    byName,
    fields: new Map(),
    mistyped: [],
    unknown: [],
    constrained: [],
    references: [],
  };
  bindTable(config, toml.root, ROOT as Extract<Type, { kind: "table" }>, "pypi");
  return config;
}

export const nameIn = (index: Index, name: string): string => (index.ecosystem === "pypi" ? normaliseName(name) : name);

/** What an entry of a protected list is the prefix of. No other list has wildcards. */
export const prefixIn = (key: string, name: string): string | undefined =>
  key.startsWith("protected") && name.endsWith("*") ? name.slice(0, -1) : undefined;

/** An index, and every index that its layers lead to. */
export function beneath(index: Index): Set<Index> {
  const all = new Set([index]);
  for (const each of all) for (const layer of each.layers) all.add(layer);
  return all;
}

export const takesUploads = (index: Index): boolean =>
  index.role === "hosted" ||
  (index.role === "virtual" &&
    (index.table.entries.has("write_target") || index.layers.some(({ role }) => role === "hosted")));

/** The last index that starts at or before an offset. */
export const indexAt = (config: Config, offset: number): Index | undefined =>
  config.indexes.findLast(({ table }) => table.start <= offset);

export function lineOf(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
