import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import {
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
  DiagnosticSeverity,
  type Range as LspRange,
  type TextEdit,
} from "vscode-languageserver";
import { TOO_LARGE } from "../../core/policy/config";
import type { Finding } from "../../core/policy/lint";
import type { Fix } from "../../core/policy/rule";
import type { Policy } from "../documents";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
/** An editor shows no more than this for one file. */
const MOST = 1000;
const START = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };

export const OVERSIZED: Diagnostic = {
  range: START,
  severity: DiagnosticSeverity.Error,
  source: "docket",
  message: TOO_LARGE,
};

/** Each rule's entry in the manual that ships with Docket, so that the link works offline and fits this version. */
export function ruleLinks(manual: string): Map<string, string> {
  const lines = readFileSync(manual, "utf8").split("\n");
  return new Map(
    lines.flatMap((line, index) =>
      line.startsWith("### ") ? [[line.slice(4).trim(), `${pathToFileURL(manual)}#L${index + 1}`] as const] : [],
    ),
  );
}

function diagnosticOf(policy: Policy, finding: Finding, links: Map<string, string>): Diagnostic {
  const href = links.get(finding.rule);
  return {
    range: policy.range(finding),
    severity: SEVERITIES[finding.severity],
    source: "docket",
    code: finding.rule,
    codeDescription: href ? { href } : undefined,
    message: finding.message,
  };
}

export function diagnostics(policy: Policy, links: Map<string, string>): Diagnostic[] {
  const { findings } = policy;
  const shown =
    findings.length > MOST
      ? findings.toSorted((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]).slice(0, MOST - 1)
      : findings;
  const rest: Diagnostic = {
    range: START,
    severity: DiagnosticSeverity.Information,
    source: "docket",
    message: `${findings.length - shown.length} more findings are not shown. \`docket lint\` lists them all.`,
  };
  return [...shown.map((finding) => diagnosticOf(policy, finding, links)), ...(shown === findings ? [] : [rest])];
}

function suppression({ config: { text } }: Policy, { rule, start }: Finding): Fix {
  const lineStart = text.lastIndexOf("\n", start - 1) + 1;
  const indent = /^[ \t]*/.exec(text.slice(lineStart, start))?.[0];
  return {
    title: `Ignore ${rule} here`,
    edits: [
      {
        start: lineStart,
        end: lineStart,
        text: `${indent}# docket-ignore ${rule}${text.includes("\r\n") ? "\r\n" : "\n"}`,
      },
    ],
  };
}

export function quickFixes(policy: Policy, range: LspRange, links: Map<string, string>): CodeAction[] {
  const { start, end } = policy.offsets(range);
  return policy.findings
    .filter((finding) => finding.start <= end && start <= finding.end)
    .slice(0, 20)
    .flatMap((finding) =>
      [finding.fix, finding.severity === "error" ? undefined : suppression(policy, finding)].flatMap((fix) => {
        if (!fix) return [];
        const edits = fix.edits.map((edit): TextEdit => ({ range: policy.range(edit), newText: edit.text }));
        return {
          title: fix.title,
          kind: CodeActionKind.QuickFix,
          isPreferred: fix === finding.fix,
          diagnostics: [diagnosticOf(policy, finding, links)],
          edit: { changes: { [policy.document.uri]: edits } },
        };
      }),
    );
}
