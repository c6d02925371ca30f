import {
  ErrorCodes,
  type Location,
  type Range as LspRange,
  ResponseError,
  type TextEdit,
  type WorkspaceEdit,
} from "vscode-languageserver";
import type { Index } from "../../core/policy/config";
import { isIndexName } from "../../core/policy/schema/index-table";
import { covers, type Text, textAt } from "../../core/policy/toml/tree";
import type { Policy } from "../documents";

interface Mentions {
  index: Index;
  here: Text;
  definition: Text;
  references: Text[];
}

function mentionsAt({ config }: Policy, offset: number): Mentions | undefined {
  const here = [...config.references, ...config.indexes.map(({ table }) => textAt(table, "name"))].find(
    (text) => text && covers(text, offset),
  );
  const index = here && config.byName.get(here.value);
  const definition = textAt(index?.table, "name");
  return (
    here &&
    index &&
    definition && { index, here, definition, references: config.references.filter(({ value }) => value === here.value) }
  );
}

const locate = (policy: Policy, text: Text): Location => ({ uri: policy.document.uri, range: policy.range(text) });

export function definition(policy: Policy, offset: number): Location | null {
  const mentions = mentionsAt(policy, offset);
  return mentions ? locate(policy, mentions.definition) : null;
}

export function references(policy: Policy, offset: number, withDefinition: boolean): Location[] {
  const mentions = mentionsAt(policy, offset);
  return mentions
    ? [...(withDefinition ? [mentions.definition] : []), ...mentions.references].map((text) => locate(policy, text))
    : [];
}

export function prepareRename(policy: Policy, offset: number): { range: LspRange; placeholder: string } | null {
  const here = mentionsAt(policy, offset)?.here;
  return here ? { range: policy.range(here), placeholder: here.value } : null;
}

export function rename(policy: Policy, offset: number, name: string): WorkspaceEdit | ResponseError | null {
  const mentions = mentionsAt(policy, offset);
  if (!mentions) return null;
  const { index, definition: own, references: others } = mentions;
  if (!isIndexName(name))
    return new ResponseError(ErrorCodes.InvalidParams, "A name cannot be empty, or hold / or \\.");
  if (name !== index.name && policy.config.byName.has(name))
    return new ResponseError(ErrorCodes.InvalidParams, "Another index has that name.");
  const edits = [own, ...others].map(
    (text): TextEdit => ({ range: policy.range(text), newText: JSON.stringify(name) }),
  );
  // With no `route`, the name is the address that clients use. Writing it out keeps them working.
  if (!index.table.entries.has("route") && edits[0]) {
    const separator = index.table.origin === "inline" ? ", " : policy.config.text.includes("\r\n") ? "\r\n" : "\n";
    edits[0].newText += `${separator}route = ${JSON.stringify(index.name)}`;
  }
  return { changes: { [policy.document.uri]: edits } };
}
