import { isObject, type Json, list, parsed, str } from "./json";
import type { Edit } from "./model";

const PATH_FIELDS = ["file_path", "filePath", "path", "target_file", "relativeWorkspacePath", "notebook_path"];
const NEW_FIELDS = [
  "new_string",
  "newString",
  "new_str",
  "new_text",
  "newText",
  "content",
  "contents",
  "file_text",
  "new_source",
  "code_edit",
  "code",
  "insert_text",
];
const OLD_FIELDS = ["old_string", "oldString", "old_str", "old_text", "oldText"];
const COMMAND_FIELDS = ["command", "cmd", "commands"];
const PATCH_START = "*** Begin Patch";
const WRITES =
  /(?<![\d&=-])>>?\s*(?!\/dev\/|&)["'\w./~$]|\btee\s|\b(?:sed|perl)\b[^|\n]{0,40} -\w*i|\bgit apply\b|\bpatch -|\.write(?:_text|FileSync|File)?\(|Set-Content|Out-File/;
const STRING_LITERAL = /"(?:[^"\\\n]|\\.)*"|`[^`]*`/g;

const firstOf = (input: Json, fields: string[]): string | undefined =>
  fields.map((field) => input[field]).find((value) => typeof value === "string");

/** Edits from a patch, in the `*** Begin Patch` format or as a unified diff. */
function patchEdits(patch: string, path?: string): Edit[] {
  const edits: Edit[] = [{ path, added: "", removed: "" }];
  for (const line of patch.split("\n")) {
    const edit = edits.at(-1) as Edit;
    const header = /^(?:\*\*\* (?:Add File|Update File|Move to): |\+\+\+ (?:b\/)?)(.+)/.exec(line);
    if (header) edits.push({ path: header[1]?.trim(), added: "", removed: "" });
    else if (line[0] === "+") edit.added += `${line.slice(1)}\n`;
    else if (line[0] === "-" && !line.startsWith("--- ")) edit.removed += `${line.slice(1)}\n`;
  }
  return edits.filter((edit) => edit.added || edit.removed);
}

/** Edits from SEARCH/REPLACE blocks, as Aider, Cline and Roo write them. */
export function blockEdits(text: string, path?: string): Edit[] {
  const blocks = text.matchAll(/^[<-]{5,9} SEARCH\r?\n([\s\S]*?)^={5,9}\r?\n([\s\S]*?)^[>+]{5,9} REPLACE/gm);
  return [...blocks].map(([, removed = "", added = ""]) => ({ path, added, removed }));
}

/** A command that writes a file carries what it writes: in a here-document, a quoted argument or a substitution. */
function shellEdits(command: string): Edit[] {
  if (command.includes(PATCH_START) || /\bgit apply\b/.test(command)) return patchEdits(command);
  if (!WRITES.test(command)) return [];
  const spelled = /\b(?:printf|echo|sed|perl)\b/.test(command)
    ? `\n${command.replace(/\\n|['"]/g, "\n").replaceAll("\\t", " ")}`
    : "";
  const replacements = [
    ...command.matchAll(/\bs([/|#])(?:(?!\1)[^\\\n]|\\.){1,500}\1((?:(?!\1)[^\\\n]|\\.){1,500})\1/g),
  ].map((match) => match[2]?.replaceAll("\\", ""));
  return [{ added: [command + spelled, ...replacements].join("\n"), removed: "" }];
}

/** Newer Codex models write JavaScript that calls the tools, so the arguments are its string literals. */
function scriptEdits(script: string): Edit[] {
  return (script.match(STRING_LITERAL) ?? []).flatMap((literal) =>
    shellEdits(literal[0] === "`" ? literal.slice(1, -1) : str(parsed(literal))),
  );
}

/** The agents name their edit tools differently and their arguments nearly alike, so this goes by the arguments. */
export function editsOf(name: string, input: Json, inheritedPath?: string): Edit[] {
  const path = firstOf(input, PATH_FIELDS) ?? inheritedPath;
  const nested = list(input.edits ?? input.replacements);
  if (nested.length) return nested.flatMap((edit) => editsOf(name, edit, path));
  const added = firstOf(input, NEW_FIELDS);
  if (path && added !== undefined) return [{ path, added, removed: firstOf(input, OLD_FIELDS) ?? "" }];
  const patch = firstOf(input, ["patch", "patchText", "diff", "input"]) ?? "";
  // The code inside a patch can look like any of the other forms.
  const isPatch = patch.startsWith(PATCH_START) || (patch !== "" && /patch|diff/i.test(name));
  if (!isPatch && /\btools\.\w+\(/.test(patch)) return scriptEdits(patch);
  const blocks = blockEdits(patch, path);
  if (blocks.length) return blocks;
  if (isPatch || patch.includes(PATCH_START)) return patchEdits(patch, path);
  return commandsOf(input).flatMap(shellEdits);
}

export function commandsOf(input: Json): string[] {
  return COMMAND_FIELDS.flatMap((field) => input[field] ?? []).map((command) =>
    str(isObject(command) ? command.command : command),
  );
}
