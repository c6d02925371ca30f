import { type DocumentSymbol, SymbolKind } from "vscode-languageserver";
import { type Entry, type Range, type Table, textAt } from "../../core/policy/toml/tree";
import type { Policy } from "../documents";

/** The file's keys as a tree. It shows the names of things, and no other value. */
export function outline(policy: Policy): DocumentSymbol[] {
  const indexes = new Map(policy.config.indexes.map((index) => [index.table, index]));

  function symbol(name: string, selection: Range, table: Table | undefined, end: number): DocumentSymbol {
    const children = table ? [...table.entries.values()].flatMap(symbolsOf) : [];
    const range = policy.range({ start: selection.start, end: Math.max(end, selection.end) });
    for (const child of children)
      if (
        child.range.end.line >= range.end.line &&
        policy.document.offsetAt(child.range.end) > policy.document.offsetAt(range.end)
      )
        range.end = child.range.end;
    const index = table && indexes.get(table);
    const kind = index ? SymbolKind.Module : table ? SymbolKind.Object : SymbolKind.Property;
    return {
      name: name.trim() || '""',
      detail: index && `${index.role ?? ""} ${index.ecosystem}`.trim(),
      kind,
      range,
      selectionRange: policy.range(selection),
      children,
    };
  }

  function symbolsOf(entry: Entry): DocumentSymbol[] {
    const { key, value } = entry;
    const tables = value.kind === "array" ? value.items.filter((item) => item.kind === "table") : [];
    if (tables.length)
      return tables.map((table) => symbol(textAt(table, "name")?.value ?? key, table, table, table.end));
    return value.kind === "invalid" ? [] : [symbol(key, entry, value.kind === "table" ? value : undefined, value.end)];
  }

  return [...policy.config.root.entries.values()].flatMap(symbolsOf);
}
