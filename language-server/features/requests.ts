import { type Connection, ErrorCodes, type Location, ResponseError } from "vscode-languageserver";
import type { DecisionLog } from "../../core/decisions/log";
import { type Decision, importedDecisions } from "../../core/decisions/record";
import { actionInWords, freshnessInWords, outcomeInWords } from "../../core/decisions/words";
import { DocketError, messageOf } from "../../core/errors";
import { nameIn, prefixIn } from "../../core/policy/config";
import { RULE_KEYS } from "../../core/policy/judge";
import { entriesAt, textsAt } from "../../core/policy/toml/tree";
import { explain } from "../../core/policy/why";
import type { Decisions } from "../decisions";
import type { Documents } from "../documents";
import type { HistoryRow, Methods } from "../protocol";
import type { Saved } from "../saved";

const rowOf = (decision: Decision, log: DecisionLog | undefined): HistoryRow => ({
  decision,
  outcome: `${outcomeInWords(decision)} ${actionInWords(decision)}`,
  freshness: freshnessInWords(decision, log?.movedCounters(decision) ?? [], Date.now()),
});

/** The entry that made a decision, else its key, else its index. */
function ruleOf(documents: Documents, { repository, resource, rule, reason }: Decision): Location | null {
  for (const policy of documents.all()) {
    const index = policy.config.byName.get(repository);
    if (!index) continue;
    const keys = RULE_KEYS[rule ?? ""] ?? [];
    const [entry] = entriesAt(index.policy, ...(reason?.startsWith("project") ? keys.toReversed() : keys));
    const listed =
      entry &&
      textsAt(index.policy, entry.key).find(({ value }) => {
        const name = nameIn(index, value);
        const prefix = prefixIn(entry.key, name);
        return prefix === undefined ? name === resource : resource.startsWith(prefix);
      });
    return { uri: policy.document.uri, range: policy.range(listed ?? entry ?? index.policy ?? index.table) };
  }
  return null;
}

/** Docket's own requests, which its editor commands and history view make. */
export function answerRequests(
  connection: Connection,
  documents: Documents,
  decisions: () => Decisions,
  saved: Saved,
): void {
  function on<Method extends keyof Methods>(
    method: Method,
    answer: (parameters: Methods[Method][0]) => Promise<Methods[Method][1]>,
  ): void {
    connection.onRequest<unknown, unknown>(method, (parameters) =>
      decisions()
        .opened.then(() => answer(parameters))
        .catch((error) => new ResponseError(ErrorCodes.InvalidRequest, messageOf(error))),
    );
  }

  on("docket/source", async ({ source }) => void (await decisions().connect(source)));

  on("docket/import", async ({ text }) => {
    const records = importedDecisions(text);
    const added = (decisions().log ?? (await decisions().connect(null))).add(records);
    decisions().settle();
    return { read: records.length, added };
  });

  on("docket/history", async (query) => {
    if (!query.cursor && (query.state ?? "allow") === "allow" && !query.rule)
      await decisions().wantAllows(query.repository, query.resource, 3000);
    const { log } = decisions();
    const page = log?.query(query);
    return {
      rows: page?.decisions.map((each) => rowOf(each, log)) ?? [],
      next: page?.next_cursor ?? null,
      repositories: log?.repositories() ?? [],
      problem: decisions().problem(query.repository),
    };
  });

  on("docket/whatIf", async ({ uri, repository }) => {
    const policy = documents.policy(uri);
    const index = policy?.config.byName.get(repository);
    const effects = (policy && index && saved.effects(policy, index, decisions())) ?? [];
    const words = { deny: "Would be denied", allow: "Would be allowed", unknown: "Unknown" };
    const rows = effects.map(({ change, decision, reason }) => ({
      ...rowOf(decision, decisions().log),
      prediction: `${words[change]}: ${reason}`,
    }));
    return { rows, next: null, repositories: [repository] };
  });

  on("docket/ruleOf", async (decision) => ruleOf(documents, decision));

  on("docket/indexes", async () =>
    documents
      .all()
      .flatMap(({ document: { uri }, config }) =>
        config.indexes.map(({ name, route, ecosystem }) => ({ uri, name, route, ecosystem })),
      ),
  );

  on("docket/why", async ({ uri, index, requirement, page }) => {
    const policy = documents.policy(uri);
    if (!policy) throw new DocketError("Open the policy file first.");
    return explain(policy.config, index, requirement, page);
  });
}
