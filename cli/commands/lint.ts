import { relative } from "node:path";
import { TextDocument } from "vscode-languageserver-textdocument";
import { messageOf } from "../../core/errors";
import { type Config, LARGEST_CONFIG, readConfig, TOO_LARGE } from "../../core/policy/config";
import { maskedText } from "../../core/policy/excerpt";
import { lint } from "../../core/policy/lint";
import type { Severity } from "../../core/policy/rule";
import { plural } from "../../core/words";
import { version } from "../../package.json";
import { readText } from "../files";
import { print, printJson } from "../output";

interface Located {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  severity: Severity;
  rule: string;
  message: string;
}

function lintFile(file: string): { config?: Config; findings: Located[] } {
  let config: Config;
  try {
    config = readConfig(readText(file, LARGEST_CONFIG, TOO_LARGE));
  } catch (error) {
    return {
      findings: [
        {
          file,
          line: 1,
          column: 1,
          endLine: 1,
          endColumn: 1,
          severity: "error",
          rule: "unreadable",
          message: messageOf(error),
        },
      ],
    };
  }
  const document = TextDocument.create(file, "toml", 0, config.text);
  const findings = lint(config).map(({ start, end, severity, rule, message }) => {
    const [first, last] = [document.positionAt(start), document.positionAt(end)];
    return {
      file,
      line: first.line + 1,
      column: first.character + 1,
      endLine: last.line + 1,
      endColumn: last.character + 1,
      severity,
      rule,
      message,
    };
  });
  return { config, findings };
}

function withExcerpts({ config, findings }: ReturnType<typeof lintFile>): string[] {
  const lines = config && findings.length ? maskedText(config).split(/\r\n?|\n/) : [];
  return findings.flatMap(({ file, line, column, endLine, endColumn, severity, rule, message }) => {
    const heading = `${file}:${line}:${column}: ${severity}: ${message} [${rule}]`;
    if (!config) return [heading, ""];
    const from = Math.max(0, column - 61);
    const shown = (lines[line - 1] ?? "")
      .slice(from, from + 120)
      .replaceAll("\t", " ")
      .trimEnd();
    const width = Math.min(endLine === line ? endColumn - column : 120, shown.length - (column - 1 - from));
    return [
      heading,
      ` ${line} | ${shown}`,
      ` ${" ".repeat(String(line).length)} | ${" ".repeat(column - 1 - from)}${"^".repeat(Math.max(1, width))}`,
      "",
    ];
  });
}

function sarif(findings: Located[]): object {
  const rules = [...new Set(findings.map(({ rule }) => rule))].map((id) => ({
    id,
    help: { text: `See "${id}" in Docket's docs/rules.md.` },
  }));
  const results = findings.map(({ file, line, column, endLine, endColumn, severity, rule, message }) => ({
    ruleId: rule,
    level: severity === "info" ? "note" : severity,
    message: { text: message },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: relative(".", file).split(/[\\/]/).map(encodeURIComponent).join("/") },
          region: { startLine: line, startColumn: column, endLine, endColumn },
        },
      },
    ],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "Docket", version, rules } }, columnKind: "utf16CodeUnits", results }],
  };
}

export function lintFiles(files: string[], { format, strict }: { format: string; strict?: boolean }): void {
  const results = files.map(lintFile);
  const findings = results.flatMap((result) => result.findings);
  const count = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  if (format === "json") printJson(findings);
  else if (format === "sarif") printJson(sarif(findings));
  else {
    const lines = results.flatMap(withExcerpts);
    print([
      ...lines,
      ...(lines.some((line) => line.includes("•")) ? ["Excerpts show • for whatever could be a secret."] : []),
      `${plural(count("error"), "error")}, ${plural(count("warning"), "warning")} and ${plural(count("info"), "hint")} in ${plural(files.length, "file")}.`,
    ]);
  }
  if (count("error") || (strict && count("warning"))) process.exitCode = 1;
}
