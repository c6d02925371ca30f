import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FetchPage } from "../core/decisions/client";
import type { DecisionLog } from "../core/decisions/log";
import { Mirror } from "../core/decisions/mirror";
import type { Decision } from "../core/decisions/record";
import type { Index } from "../core/policy/config";
import { type Request, requestsIn } from "../core/policy/what-if";
import { sha256 } from "../core/protocol/ids";
import type { Source, StartOptions } from "./protocol";

const INTERVAL = 5000;
/** How long a hover with nothing to show waits for the server. */
const PATIENCE = 400;

export interface Digest {
  denials: number;
  /** By rule id; for `protected-name`, with the first word of the reason, which tells its two keys apart. */
  counts: Map<string, number>;
  requests: Request[];
}

export const countKey = ({ rule, reason }: Pick<Decision, "rule" | "reason">): string =>
  rule === "protected-name" ? `${rule} ${reason?.split(" ", 1)[0]}` : (rule ?? "");

/** The decision log behind the editor's hovers, kept in step with Peryx while a source is set. */
export class Decisions {
  log: DecisionLog | undefined;
  /** Settles when the latest `connect` has ended. Until then, `log` is missing or is another source's. */
  opened: Promise<unknown> = Promise.resolve();
  private mirror: Mirror | undefined;
  private source: Source | null = null;
  private timer: NodeJS.Timeout | undefined;
  private shown = "";
  /** Kept for the next connection to the same server: a log's memory is not collected, and a pass may still be filling it. */
  private readonly logs = new Map<string, DecisionLog>();
  private readonly digests = new Map<string, Digest & { revision: number }>();

  constructor(
    private readonly options: StartOptions,
    private readonly fetchPage: FetchPage,
    private readonly openIndexes: () => Index[],
    private readonly changed: () => void,
  ) {}

  /** Each server has a log of its own, and so do files imported with none. */
  connect(source: Source | null): Promise<DecisionLog> {
    const opening = this.opened.then(() => this.open(source));
    this.opened = opening.catch(() => undefined);
    return opening;
  }

  private async open(source: Source | null): Promise<DecisionLog> {
    const { storage, capacity } = this.options;
    const { DecisionLog } = await import("../core/decisions/log");
    const name = logName(source);
    const log = this.logs.get(name) ?? (await DecisionLog.open(storage && join(storage, name), capacity));
    this.logs.set(name, log);
    Object.assign(this, { source, log, mirror: source ? new Mirror(log, this.fetchPage) : undefined, shown: "" });
    this.digests.clear();
    this.settle();
    void this.poll();
    return log;
  }

  /** Whether there is anything to say about an index. With no source and no records, hovers hold only the docs. */
  covers(index: Index): boolean {
    return this.routes().includes(index.route) || Boolean(this.log?.last({ repository: index.name }));
  }

  problem(repository?: string): string | undefined {
    return this.routesOf(repository)
      .map((route) => this.mirror?.problems.get(route))
      .find(Boolean);
  }

  /** Fetches allows, of one index or all, and of one name or all. With `wait`, it gives them a moment to arrive. */
  async wantAllows(
    repository: string | undefined,
    resource: string | undefined,
    wait: boolean | number,
  ): Promise<void> {
    const fetching = Promise.all(this.routesOf(repository).map((route) => this.mirror?.allows(route, resource))).then(
      () => this.settle(),
    );
    if (wait) await Promise.race([fetching, sleep(wait === true ? PATIENCE : wait, undefined, { ref: false })]);
  }

  digest(repository: string): Digest {
    const revision = this.log?.revision ?? 0;
    const known = this.digests.get(repository);
    if (known?.revision === revision) return known;
    const all = this.log?.all(repository) ?? [];
    const denied = all.filter(({ state }) => state !== "allow");
    const counts = new Map<string, number>();
    for (const decision of denied) counts.set(countKey(decision), (counts.get(countKey(decision)) ?? 0) + 1);
    const digest = { revision, counts, denials: denied.length, requests: requestsIn(all) };
    this.digests.set(repository, digest);
    return digest;
  }

  /** Saves the log and tells the editor, if there is anything new. */
  settle(): void {
    const now = `${this.log?.revision} ${[...(this.mirror?.problems ?? [])]}`;
    if (now === this.shown) return;
    this.shown = now;
    this.changed();
    try {
      this.log?.save();
    } catch {
      // The records are still in memory, and are saved at the next change.
    }
  }

  async poll(): Promise<void> {
    const { mirror } = this;
    if (!mirror) return;
    await Promise.all(this.routes().map((route) => mirror.denials(route)));
    this.settle();
    clearTimeout(this.timer);
    const failing = mirror.problems.size >= this.routes().length;
    this.timer = setTimeout(() => void this.poll(), failing ? 3 * INTERVAL : INTERVAL).unref();
  }

  private routes(): (string | undefined)[] {
    if (!this.source) return [];
    const { routes, anyRoute } = this.source;
    const all = new Set([
      ...routes,
      ...(anyRoute
        ? this.openIndexes()
            .slice(0, 100)
            .map(({ route }) => route)
        : []),
    ]);
    // An administrator's login can ask for every index at once.
    return all.size ? [...all] : [undefined];
  }

  private routesOf(repository: string | undefined): (string | undefined)[] {
    const named = this.openIndexes().find(({ name }) => name === repository)?.route ?? repository;
    return this.routes().filter(
      (route) => !repository || route === undefined || route === named || this.log?.nameOf(route) === repository,
    );
  }
}

export const logName = (source: Source | null): string =>
  `decisions-${source ? sha256(source.origin).slice(0, 16) : "imported"}.sqlite`;
