import type { Config } from "./config";
import type { Fix, Severity } from "./rule";
import { RULES } from "./rules";
import type { Range } from "./toml/tree";

export interface Finding extends Range {
  rule: string;
  severity: Severity;
  message: string;
  fix?: Fix | undefined;
}

const DIRECTIVE = /^#\s*docket-ignore(-file)?[:\s]\s*([a-z-]+(?:\s*,\s*[a-z-]+)*)/;

/** For each rule, where a comment switches it off: its own line if it follows code, else the next key and its value. */
function suppressions({ text, comments, keys }: Config): Map<string, Range[]> {
  const ranges = new Map<string, Range[]>();
  let next = 0;
  for (const comment of text.includes("docket-ignore") ? comments : []) {
    const [, wholeFile, names] = DIRECTIVE.exec(text.slice(comment.start, comment.end)) ?? [];
    if (!names) continue;
    const lineStart = text.lastIndexOf("\n", comment.start) + 1;
    let range = wholeFile ? { start: 0, end: text.length } : { start: lineStart, end: comment.start };
    if (!wholeFile && !text.slice(lineStart, comment.start).trim()) {
      const code = /(?:\s|#.*)*.*/y;
      code.lastIndex = comment.end;
      code.test(text);
      range = { start: comment.end, end: code.lastIndex };
      while ((keys[next]?.start ?? range.start) < range.start) next++;
      for (let at = next; (keys[at]?.start ?? code.lastIndex) < code.lastIndex; at++)
        range.end = Math.max(range.end, keys[at]?.value.end ?? 0);
    }
    for (const name of names.split(","))
      ranges
        .set(name.trim(), ranges.get(name.trim()) ?? [])
        .get(name.trim())
        ?.push(range);
  }
  return ranges;
}

/** Every finding, in the order of the file. The editor, the command line and any other client all get this list. */
export function lint(config: Config): Finding[] {
  const suppressed = suppressions(config);
  const findings: Finding[] = [];
  for (const { name: rule, severity, check } of RULES) {
    const off = rule === "syntax" ? undefined : suppressed.get(rule);
    check(config, ({ start, end }, message, fix) => {
      if (!off?.some((range) => range.start <= start && start <= range.end))
        findings.push({ rule, severity, message, start, end, fix });
    });
  }
  return findings.sort((a, b) => a.start - b.start);
}
