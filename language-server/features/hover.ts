import { type Hover, MarkupKind } from "vscode-languageserver";
import type { Decisions } from "../decisions";
import type { Policy } from "../documents";
import { code } from "../markdown";
import { placeAt } from "../place";
import { recordedFor } from "./recorded";
import { amountInWords } from "./units";

export async function hover(policy: Policy, offset: number, decisions: Decisions): Promise<Hover | null> {
  const place = placeAt(policy.config, offset);
  if (!place?.field) return null;
  const { entry, field, value } = place;
  const named = field.namesIndex && value?.kind === "string" ? policy.config.byName.get(value.value) : undefined;
  const amount = amountInWords(entry);
  const range = policy.range(value ?? entry);
  const about = named
    ? `${code(named.name)} is a ${named.role ?? ""} ${named.ecosystem} index, served under ${code(`/${named.route}`)}.`
    : `**${entry.key}**${amount ? `: ${amount}` : ""}\n\n${field.doc}`;
  const recorded = await recordedFor(place, decisions);
  return {
    range,
    contents: {
      kind: MarkupKind.Markdown,
      value: (recorded && value ? [recorded] : [about, recorded]).filter(Boolean).join("\n\n---\n\n"),
    },
  };
}
