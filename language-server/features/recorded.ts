import type { InlayHint } from "vscode-languageserver";
import type { DecisionLog, Filter } from "../../core/decisions/log";
import type { Decision } from "../../core/decisions/record";
import { actionInWords, eligibleAt, freshnessInWords, outcomeInWords, timeInWords } from "../../core/decisions/words";
import { indexAt, nameIn, prefixIn } from "../../core/policy/config";
import { RULE_KEYS } from "../../core/policy/judge";
import { NAME_LISTS } from "../../core/policy/schema/policy";
import type { Range } from "../../core/policy/toml/tree";
import { countKey, type Decisions } from "../decisions";
import type { Policy } from "../documents";
import { code, escaped } from "../markdown";
import type { Place } from "../place";
import { amountInWords, keysIn } from "./units";

const NO_RECORD =
  "**No retained record.** Peryx keeps only its latest decisions, so this says nothing of what was allowed.";

const rulesOf = (key: string): string[] => Object.keys(RULE_KEYS).filter((rule) => RULE_KEYS[rule]?.includes(key));

function describe(heading: string, decision: Decision, log: DecisionLog): string {
  const now = Date.now();
  const { repository, resource, group, artifact, source, rule, reason } = decision;
  const eligible = eligibleAt(decision);
  const facts = [
    `Project ${code(resource)}${group ? `, version ${code(group)}` : ""}, on ${code(repository)}`,
    artifact && `File ${code(artifact)}`,
    source && `Source ${code(source)}`,
    rule && `Rule ${code(rule)}${reason ? `: ${escaped(reason)}` : ""}`,
    `At ${timeInWords(decision.evaluated_at_unix, now)}`,
    eligible && `Next eligible ${timeInWords(eligible, now)}`,
    freshnessInWords(decision, log.movedCounters(decision), now),
  ];
  return `${heading}: **${outcomeInWords(decision)}** ${escaped(actionInWords(decision))}\n\n${facts
    .filter(Boolean)
    .map((fact) => `- ${fact}`)
    .join("\n")}`;
}

function withProblem(text: string, decisions: Decisions, repository: string | undefined): string {
  const problem = decisions.problem(repository);
  const checked = decisions.log?.standing(repository ?? "")?.checkedAt;
  return problem
    ? `${text}\n\n⚠ ${escaped(problem)}${checked ? ` These records are from ${timeInWords(checked, Date.now())}.` : ""}`
    : text;
}

/** A name's newest record is usually just the last file on a page, so its last denial is shown beside it. */
export async function recordedForName(decisions: Decisions, filter: Filter): Promise<string> {
  if (filter.resource) await decisions.wantAllows(filter.repository, filter.resource, !decisions.log?.last(filter));
  const { log } = decisions;
  const last = log?.last(filter);
  const denial = last?.state === "allow" ? log?.last({ ...filter, deniedOnly: true }) : undefined;
  const parts =
    log && last
      ? [describe("Last recorded", last, log), ...(denial ? [describe("Last recorded denial", denial, log)] : [])]
      : [NO_RECORD];
  return withProblem(parts.join("\n\n"), decisions, filter.repository ?? last?.repository);
}

export async function recordedFor({ entry, index, value }: Place, decisions: Decisions): Promise<string | undefined> {
  const { log } = decisions;
  const rules = rulesOf(entry.key);
  if (!log || !index || entry.table !== index.policy || rules.length === 0 || !decisions.covers(index))
    return undefined;
  const repository = index.name;
  if (value?.kind === "string" && NAME_LISTS.includes(entry.key)) {
    const name = nameIn(index, value.value);
    const prefix = prefixIn(entry.key, name);
    return recordedForName(decisions, prefix === undefined ? { repository, resource: name } : { repository, prefix });
  }
  const own = (decision: Decision): boolean =>
    decision.rule !== "protected-name" ||
    (entry.key === "protected_resources") === decision.reason?.startsWith("resource");
  const [last] = rules
    .flatMap((rule) =>
      log.query({ repository, rule, limit: rule === "protected-name" ? 100 : 1 }).decisions.filter(own),
    )
    .sort((a, b) => b.evaluated_at_unix - a.evaluated_at_unix);
  return withProblem(last ? describe("Last recorded", last, log) : NO_RECORD, decisions, repository);
}

/** How many retained denials each rule made. */
export function countHints(policy: Policy, range: Range, decisions: Decisions): InlayHint[] {
  return (decisions.log ? keysIn(policy, range) : []).flatMap((entry) => {
    const { key, table, start, value } = entry;
    const rules = rulesOf(key);
    const index = rules.length ? indexAt(policy.config, start) : undefined;
    if (!index || table !== index.policy) return [];
    const { counts } = decisions.digest(index.name);
    const count = rules.reduce(
      (sum, rule) =>
        sum + (counts.get(countKey({ rule, reason: key === "protected_resources" ? "resource" : "project" })) ?? 0),
      0,
    );
    const label = `${amountInWords(entry) ? "· " : ""}${count} ${key === "min_release_age_secs" ? "held back" : "denied"}`;
    return count
      ? {
          position: policy.document.positionAt(value.end),
          label,
          paddingLeft: true,
          tooltip: "Retained records of this rule. Peryx writes about one for each file of each request.",
        }
      : [];
  });
}
