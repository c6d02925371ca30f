import { type CompletionItem, CompletionItemKind, InsertTextFormat, MarkupKind } from "vscode-languageserver";
import { type Config, indexAt } from "../../core/policy/config";
import type { Field, Fields, Type } from "../../core/policy/schema/types";
import { covers, type Range, type Table, tableAt, tablesAt, textAt } from "../../core/policy/toml/tree";
import type { Policy } from "../documents";
import { type Place, placeAt } from "../place";

const itemType = (type: Type): Type => (type.kind === "list" ? type.of : type);
const isSection = ({ type }: Field): boolean => itemType(type).kind === "table";
const docOf = ({ doc }: Field): CompletionItem["documentation"] => ({ kind: MarkupKind.Markdown, value: doc });

/** Leaves out keys that would do nothing under the role of the index that the cursor is in. */
function fitting(config: Config, offset: number, fields: Fields | undefined): [string, Field][] {
  const role = indexAt(config, offset)?.role;
  return Object.entries(fields ?? {}).filter(([, { roles }]) => !role || !roles || roles.includes(role));
}

function valueSnippet(type: Type): string {
  const item = itemType(type);
  const inner =
    item.kind === "string" || item.kind === "word"
      ? '"$0"'
      : item.kind === "table" || item.kind === "map"
        ? "{ $0 }"
        : "$0";
  return type.kind === "list" ? `[${inner}]` : inner;
}

function keys(policy: Policy, offset: number, table: Table, typed: Range, snippets: boolean): CompletionItem[] {
  const { config } = policy;
  const hasValue = /^[ \t]*[=.]/.test(config.text.slice(typed.end, typed.end + 20));
  return fitting(config, offset, config.fields.get(table))
    .filter(([key]) => (table.entries.get(key)?.start ?? typed.start) === typed.start)
    .map(([key, field], position) => ({
      label: key,
      kind: CompletionItemKind.Property,
      documentation: docOf(field),
      sortText: `${field.required ? 0 : isSection(field) ? 2 : 1}${String(position).padStart(2, "0")}`,
      insertTextFormat: snippets ? InsertTextFormat.Snippet : InsertTextFormat.PlainText,
      textEdit: {
        range: policy.range(typed),
        newText: hasValue ? key : `${key} = ${snippets ? valueSnippet(field.type) : ""}`,
      },
    }));
}

function headers(policy: Policy, offset: number, typed: Range): CompletionItem[] {
  const items: CompletionItem[] = [];
  const { config } = policy;
  const add = (fields: Fields | undefined, path: string): void => {
    for (const [key, field] of fitting(config, offset, fields).filter(([, each]) => isSection(each))) {
      const label = field.type.kind === "list" ? `[[${path}${key}]]` : `[${path}${key}]`;
      const filterText = `${config.text.slice(typed.start, typed.start + 2) === "[[" ? "[[" : "["}${path}${key}`;
      items.push({
        label,
        filterText,
        kind: CompletionItemKind.Module,
        documentation: docOf(field),
        textEdit: { range: policy.range(typed), newText: label },
      });
      const type = itemType(field.type);
      if (type.kind === "table")
        add(
          typeof type.fields === "function"
            ? type.fields(config.root, indexAt(config, offset)?.ecosystem ?? "pypi")
            : type.fields,
          `${path}${key}.`,
        );
    }
  };
  add(config.fields.get(config.root), "");
  return items;
}

function words(config: Config, { entry, field, index }: Place): readonly string[] {
  if (index && entry.table === tableAt(index.table, "pins"))
    return tablesAt(index.table, "upstream").flatMap((upstream) => textAt(upstream, "name")?.value ?? []);
  if (field?.namesIndex) {
    const own = entry.table === index?.table ? index : undefined;
    const fits = config.indexes.filter(
      (other) =>
        other !== own &&
        other.ecosystem === (own?.ecosystem ?? other.ecosystem) &&
        (entry.key !== "write_target" || other.role === "hosted"),
    );
    return fits.map(({ name }) => name);
  }
  const type = field && itemType(field.type);
  return type?.kind === "word" ? type.words : type?.kind === "string" ? (type.suggestions ?? []) : [];
}

function values(policy: Policy, offset: number, place: Place): CompletionItem[] {
  const { entry, field, value } = place;
  const listed = entry.value.kind === "array" ? entry.value.items : undefined;
  const offered = words(policy.config, place);
  const taken = new Set(
    offered.length ? listed?.flatMap((item) => (item !== value && item.kind === "string" ? item.value : [])) : [],
  );
  const texts =
    field?.type.kind === "boolean"
      ? ["true", "false"]
      : offered.filter((word) => !taken.has(word)).map((word) => JSON.stringify(word));
  const range = policy.range(
    value ? { start: value.start, end: value.kind === "invalid" ? offset : value.end } : { start: offset, end: offset },
  );
  return texts.map((label) => ({
    label,
    kind: CompletionItemKind.Value,
    textEdit: { range, newText: field?.type.kind === "list" && !listed ? `[${label}]` : label },
  }));
}

export function completions(policy: Policy, offset: number, snippets: boolean): CompletionItem[] {
  const { config } = policy;
  if (config.comments.some((comment) => comment.start < offset && offset <= comment.end)) return [];
  const from = Math.max(0, offset - 200);
  const before = config.text.slice(from, offset).split("\n").at(-1) ?? "";
  const after = config.text.slice(offset, offset + 200);
  const place = placeAt(config, offset);
  if (place && !place.onKey && place.value?.kind !== "table") return values(policy, offset, place);
  const header = /^\s*(\[[[\w.-]*)$/.exec(before)?.[1];
  if (header)
    return headers(policy, offset, {
      start: offset - header.length,
      end: offset + (/^[\w.-]*\]*/.exec(after)?.[0].length ?? 0),
    });
  const word = /(?:^|[{,.])\s*([\w-]*)$/.exec(before)?.[1];
  const scope = config.scopes.findLast(
    (each) => covers(each, offset) && (each.start < offset || each.table.origin !== "header" || offset === 0),
  );
  const table = place?.onKey ? place.entry.table : scope?.table;
  if (word === undefined || !table) return [];
  return keys(
    policy,
    offset,
    table,
    { start: offset - word.length, end: offset + (/^[\w-]*/.exec(after)?.[0].length ?? 0) },
    snippets,
  );
}
