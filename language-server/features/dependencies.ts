import { type Hover, MarkupKind, type Position } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { normaliseName } from "../../core/policy/distributions";
import { parseToml } from "../../core/policy/toml/parse";
import { covers, type Range, type Table } from "../../core/policy/toml/tree";
import type { Decisions } from "../decisions";
import { recordedForName } from "./recorded";

const REQUIREMENT = /^([\s\uFEFF]*)([A-Za-z0-9][\w.-]*)(?![\w.-]*[:/+])/;
const REQUIREMENT_LISTS =
  /^(?:project\.(?:optional-)?dependencies|dependency-groups|build-system\.requires|tool\.\w+\.(?:[\w.-]+\.)?(?:[\w]+-)?dependencies)(?:\.|$)/;
const POETRY_TABLE = /^tool\.poetry\.(?:group\.[^.]+\.|dev-)?dependencies$/;

type Named = Range & { name: string };

function inPyproject(table: Table, path: string, offset: number): Named | undefined {
  for (const entry of table.entries.values()) {
    const { key, value } = entry;
    if (POETRY_TABLE.test(path) && key !== "python" && covers(entry, offset)) return { ...entry, name: key };
    const own = path ? `${path}.${key}` : key;
    const item =
      value.kind === "array" && REQUIREMENT_LISTS.test(own)
        ? value.items.find((each) => covers(each, offset))
        : undefined;
    const name = item?.kind === "string" && REQUIREMENT.exec(item.value)?.[2];
    const found =
      item && name ? { ...item, name } : value.kind === "table" ? inPyproject(value, own, offset) : undefined;
    if (found) return found;
  }
  return undefined;
}

function inRequirements(document: TextDocument, { line }: Position): Named | undefined {
  const start = document.offsetAt({ line, character: 0 });
  const text = document
    .getText()
    .slice(start, document.offsetAt({ line: line + 1, character: 0 }))
    .replace(/\s#.*/s, "")
    .trimEnd();
  const [, indent = "", name] = REQUIREMENT.exec(text) ?? [];
  return name ? { name, start: start + indent.length, end: start + text.length } : undefined;
}

/** The last decision about the dependency under the cursor, from whichever index made it. */
export async function dependencyHover(
  document: TextDocument,
  position: Position,
  decisions: Decisions,
): Promise<Hover | null> {
  if (!decisions.log) return null;
  const offset = document.offsetAt(position);
  const found = /\.toml$/i.test(document.uri)
    ? inPyproject(parseToml(document.getText()).root, "", offset)
    : inRequirements(document, position);
  if (!found || !covers(found, offset)) return null;
  const range = { start: document.positionAt(found.start), end: document.positionAt(found.end) };
  return {
    range,
    contents: {
      kind: MarkupKind.Markdown,
      value: await recordedForName(decisions, { resource: normaliseName(found.name) }),
    },
  };
}
