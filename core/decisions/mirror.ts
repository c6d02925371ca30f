import { messageOf } from "../errors";
import type { FetchPage } from "./client";
import type { DecisionLog } from "./log";
import type { Decision, Query } from "./record";

/** Asked again sooner than this, the last answer stands. */
const REUSE_FOR = 1000;

/** Keeps a log in step with a server: denials and waits whenever it is told to, allows only when someone wants them. */
export class Mirror {
  /** Why a route's last pass failed. Its records stay as they were. */
  readonly problems = new Map<string | undefined, string>();
  private readonly passes = new Map<
    string,
    { newestId?: string | undefined; running?: Promise<void> | undefined; endedAt: number }
  >();

  constructor(
    readonly log: DecisionLog,
    private readonly fetchPage: FetchPage,
    private readonly now: () => number = Date.now,
  ) {}

  denials(repository: string | undefined): Promise<void> {
    return this.refresh(repository, [{ state: "deny" }, { state: "wait" }]);
  }

  allows(repository: string | undefined, resource?: string): Promise<void> {
    return this.refresh(repository, [{ state: "allow", resource }]);
  }

  private async refresh(repository: string | undefined, queries: Query[]): Promise<void> {
    try {
      for (const query of queries) await this.pull({ ...query, repository });
      const { decisions } = await this.fetchPage({ repository, limit: repository ? 1 : 100 });
      for (const newest of new Map(decisions.toReversed().map((each) => [each.repository, each])).values())
        this.log.confirm(newest, Math.floor(this.now() / 1000), repository);
      this.problems.delete(repository);
    } catch (error) {
      this.problems.set(repository, messageOf(error));
    }
  }

  private pull(query: Query): Promise<void> {
    if (this.passes.size > 1000) this.passes.clear();
    const name = JSON.stringify(query);
    const pass = this.passes.get(name) ?? { endedAt: 0 };
    this.passes.set(name, pass);
    if (!pass.running && Math.abs(this.now() - pass.endedAt) < REUSE_FOR) return Promise.resolve();
    pass.running ??= this.since(query, pass.newestId)
      .then((decisions) => {
        // An older Peryx ignores `resource`.
        this.log.add(decisions.filter(({ resource }) => resource === (query.resource ?? resource)));
        Object.assign(pass, { newestId: decisions[0]?.id ?? pass.newestId, endedAt: this.now() });
      })
      .finally(() => {
        pass.running = undefined;
      });
    return pass.running;
  }

  /** A cursor only walks back in time, so each pass starts at the top and stops at the last pass's newest record. */
  private async since(query: Query, knownId: string | undefined): Promise<Decision[]> {
    const decisions: Decision[] = [];
    for (let cursor: string | undefined; decisions.length < this.log.capacity; ) {
      const page = await this.fetchPage({ ...query, limit: 100, cursor });
      const known = page.decisions.findIndex(({ id }) => id === knownId);
      decisions.push(...page.decisions.slice(0, known < 0 ? undefined : known));
      if (known >= 0 || !page.next_cursor || page.decisions.length === 0) break;
      cursor = page.next_cursor;
    }
    return decisions;
  }
}
