import { Scanner } from "./scanner";
import type { Entry, List, Range, Table, Toml, Value } from "./tree";

type Key = Range & { key: string };

const BARE_KEY = /[A-Za-z0-9_-]+/y;
/** At the start of a line inside brackets, these mean that the brackets were never closed. */
const NEXT_STATEMENT = /(?<=\n[ \t]*)(?:[\w.-]+[ \t]*=|\[\[?[A-Za-z][\w.-]*\]\]?[ \t]*(?:\r?\n|$|#))/y;
const NEXT_HEADER = /(?<=\n[ \t]*)\[/y;
/** A value on a line of its own, as against the key or header that follows a half-typed one. */
const BROKEN_OFF_VALUE = /["'{\d+-]|(?:true|false)\b|\[(?!\[?[ \t]*[A-Za-z])/y;
/** Peryx's own parser stops at this depth. */
const DEEPEST = 80;

const newTable = (origin: Table["origin"], { start, end }: Range): Table => ({
  kind: "table",
  entries: new Map(),
  origin,
  broken: false,
  start,
  end,
});

class Parser extends Scanner {
  readonly root = newTable("header", { start: 0, end: 0 });
  readonly keys: Entry[] = [];
  readonly scopes: Toml["scopes"] = [];

  document(): void {
    const { text } = this;
    let scope = { start: 0, end: text.length, table: this.root };
    this.scopes.push(scope);
    this.at = text[0] === "\uFEFF" ? 1 : 0;
    for (this.skipBlank(); this.at < text.length; this.skipBlank()) {
      const faults = this.faults.length;
      if (text[this.at] === "[") {
        scope.end = this.at;
        scope = { start: this.at, end: text.length, table: this.header() };
        this.scopes.push(scope);
      } else if (!this.pair(scope.table, 0)) continue;
      this.skipSpaces();
      if (this.atLineEnd || text[this.at] === "#") continue;
      const start = this.at;
      this.skipLine();
      if (this.faults.length === faults) this.fault("Nothing but a comment may follow on this line.", start, this.at);
    }
  }

  /** With `partial`, a key that ends in a dot is given with an empty last part. */
  private path(partial = false): Key[] | undefined {
    const path: Key[] = [];
    for (; path.length < DEEPEST; this.at++) {
      this.skipSpaces();
      const start = this.at;
      const first = this.text[start];
      if (first === '"' || first === "'") {
        const quoted = this.string();
        if (quoted.kind !== "string") return undefined;
        if (this.text.startsWith(first.repeat(3), start))
          this.fault("A key cannot be a multi-line string.", start, this.at);
        path.push({ key: quoted.value, start, end: this.at });
      } else if (this.take(BARE_KEY)) path.push({ key: this.text.slice(start, this.at), start, end: this.at });
      else break;
      this.skipSpaces();
      if (this.text[this.at] !== ".") return path;
    }
    this.fault("A key is expected here.");
    return partial && path.length ? [...path, { key: "", start: this.at, end: this.at }] : undefined;
  }

  private note(table: Table, { key, start, end }: Key, value: Value): Entry {
    const entry = { key, start, end, value, table };
    this.keys.push(entry);
    return entry;
  }

  /** Follows all but the last part of a dotted key. Where TOML forbids that, a detached table takes what follows. */
  private descend(from: Table, path: Key[], origin: "implied" | "dotted"): Table {
    let table = from;
    for (let index = 0; index < path.length - 1; index++) {
      const part = path[index] as Key;
      const known = table.entries.get(part.key)?.value;
      const entry = this.note(table, part, known ?? newTable(origin, part));
      if (!known) table.entries.set(part.key, entry);
      const { value } = entry;
      const next =
        origin === "implied" && value.kind === "array" && value.ofHeaders ? (value.items.at(-1) as Value) : value;
      if (next.kind === "table" && next.origin !== "inline" && (origin === "implied" || next.origin !== "header")) {
        table = next;
        if (origin === "dotted") table.origin = origin;
      } else {
        this.fault("This key already has a value, which cannot be added to from here.", part.start, part.end);
        return newTable(origin, part);
      }
    }
    return table;
  }

  private header(): Table {
    const start = this.at;
    const many = this.text[start + 1] === "[";
    this.at += many ? 2 : 1;
    const path = this.path();
    if (!this.take(many ? /\]\]/y : /\]/y) && path)
      this.fault(`This header needs its closing ${many ? "]]" : "]"}.`, start, this.at);
    const fresh = newTable("header", { start, end: this.at });
    const last = path?.at(-1);
    if (!path || !last) return fresh;
    const parent = this.descend(this.root, path, "implied");
    const known = parent.entries.get(last.key)?.value;
    const entry = this.note(
      parent,
      last,
      known ?? (many ? { kind: "array", items: [fresh], ofHeaders: true, start, end: this.at } : fresh),
    );
    if (!known) parent.entries.set(last.key, entry);
    else if (many && known.kind === "array" && known.ofHeaders) known.items.push(fresh);
    else if (!many && known.kind === "table" && known.origin === "implied")
      return Object.assign(known, { origin: "header", start, end: this.at });
    else this.fault("This table is defined twice.", start, this.at);
    return fresh;
  }

  /** False if the value ran into the next statement, which is then where the scanner stands. */
  private pair(into: Table, depth: number): boolean {
    const path = this.path(true);
    const last = path?.at(-1);
    const table = path ? this.descend(into, path, "dotted") : into;
    if (depth) this.skipBreaksBefore(/=/y);
    if (!last || this.text[this.at] !== "=") {
      if (last)
        this.fault(
          'A key needs "=" and a value after it.',
          last.start,
          this.note(table, last, { kind: "invalid", start: last.end, end: last.end }).end,
        );
      table.broken = true;
      if (!depth) this.skipLine();
      return true;
    }
    this.at++;
    this.skipSpaces();
    if (depth) this.skipBreaksBefore(BROKEN_OFF_VALUE);
    const entry = this.note(table, last, { kind: "invalid", start: this.at, end: this.at });
    entry.value = this.value(depth);
    if (table.entries.has(last.key)) this.fault("This key is set twice.", last.start, last.end);
    else table.entries.set(last.key, entry);
    return entry.value.end === this.at;
  }

  /** Inside an inline table, Peryx takes line breaks on either side of "=", though TOML does not. */
  private skipBreaksBefore(next: RegExp): void {
    if (!this.atLineEnd && this.text[this.at] !== "#") return;
    const { at } = this;
    this.skipBlank();
    next.lastIndex = this.at;
    if (!next.test(this.text)) this.at = at;
  }

  private value(depth: number): Value {
    const first = this.text[this.at];
    if (first === '"' || first === "'") return this.string();
    if (first !== "[" && first !== "{") return this.bare();
    const start = this.at++;
    if (depth >= DEEPEST) {
      this.fault(`Values can nest ${DEEPEST} deep at most.`, start);
      this.at = this.text.length;
      return { kind: "invalid", start, end: this.at };
    }
    if (first === "[") {
      const list: List = { kind: "array", items: [], ofHeaders: false, start, end: start };
      list.end = this.items(start, "]", NEXT_STATEMENT, () => list.items.push(this.value(depth + 1)));
      return list;
    }
    const table = newTable("inline", { start, end: start });
    const scope = { start: start + 1, end: start, table };
    this.scopes.push(scope);
    table.end = this.items(start, "}", NEXT_HEADER, () => this.pair(table, depth + 1));
    scope.end = this.text[table.end - 1] === "}" ? table.end - 1 : this.at;
    return table;
  }

  /** Comma-separated items up to a closing bracket. It gives where they end. */
  private items(start: number, closer: string, nextStatement: RegExp, item: () => unknown): number {
    const { text } = this;
    for (let separated = true, end = this.at; ; ) {
      this.skipBlank();
      const next = text[this.at];
      if (next === closer) return ++this.at;
      nextStatement.lastIndex = this.at;
      if (next === undefined || (next !== '"' && next !== "," && nextStatement.test(text))) {
        this.fault(`This ${text[start]} is never closed.`, start);
        return end;
      }
      if (next === ",") {
        if (separated) this.fault("There is nothing before this comma.");
        separated = true;
        this.at++;
      } else {
        const [from, faults] = [this.at, this.faults.length];
        item();
        if (this.at === from) this.at++;
        if (!separated && this.faults.length === faults && (this.faults.at(-1)?.end ?? 0) < end)
          this.fault("A comma is missing before this.", from, this.at);
        separated = false;
      }
      end = this.at;
    }
  }
}

/** Always gives a tree, with whatever faults it had to step over, so that a half-typed file still gets help. */
export function parseToml(text: string): Toml {
  const parser = new Parser(text);
  parser.document();
  const { root, faults, comments, keys, scopes } = parser;
  return { text, root, faults, comments, keys, scopes };
}
