import type { Database } from "sql.js";
import { DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { openSnapshot, rowsOf, saveSnapshot } from "../sqljs";
import type { Decision, DecisionPage, Generation, Query } from "./record";

const VERSION = 1;
const SCHEMA = `
  create table decisions (seq integer primary key, id text unique, allowed integer, repository text, resource text,
    state text, rule text, source text, at integer, record text);
  create index by_time on decisions (repository, at);
  create index by_age on decisions (allowed, at);
  create index by_name on decisions (repository, resource, at);
  create index by_rule on decisions (repository, rule, at);
  create table standing (repository text primary key, standing text)`;

export const DEFAULT_CAPACITY = 10_000;

/** What the newest record of an index said about Peryx's counters, and when. */
export interface Standing {
  route: string | undefined;
  generation: Generation;
  current: boolean;
  checkedAt: number;
}

export interface Filter extends Query {
  /** Names that start with this. */
  prefix?: string | undefined;
  deniedOnly?: boolean;
}

const COUNTERS = ["repository", "catalog", "policy"] as const;
const NEWEST_FIRST = "order by at desc, seq desc";

function conditions(filter: Filter): [string, unknown[]] {
  const { repository, resource, state, rule, source, from, to, prefix, deniedOnly } = filter;
  const all = Object.entries({
    "repository =": repository,
    "resource =": resource,
    "state =": state,
    "rule =": rule,
    "source =": source,
    "at >=": from,
    "at <=": to,
    "resource >=": prefix,
    "resource <": prefix === undefined ? undefined : `${prefix}\uffff`,
    "+allowed =": deniedOnly ? 0 : undefined,
  });
  const given = all.filter(([, value]) => value !== undefined);
  return [given.map(([test]) => `${test} ?`).join(" and ") || "1", given.map(([, value]) => value)];
}

/** Docket's bounded copy of Peryx's decisions. The language server and the hub both keep one. */
export class DecisionLog {
  /** Rises with every change, so that what is worked out from the log can be kept until the next. */
  revision = 0;
  private savedRevision = 0;
  private readonly standings: Map<string, Standing>;

  private constructor(
    private readonly database: Database,
    private readonly file: string | undefined,
    readonly capacity: number,
  ) {
    this.standings = new Map(
      rowsOf<{ repository: string; standing: string }>(database, "select * from standing").map((row) => [
        row.repository,
        JSON.parse(row.standing),
      ]),
    );
  }

  static async open(file?: string, capacity: number = DEFAULT_CAPACITY): Promise<DecisionLog> {
    return new DecisionLog(await openSnapshot(file, VERSION, SCHEMA), file, capacity);
  }

  /** Takes records newest first. Allows are kept in a store of their own, so that no flood of them pushes out a denial. */
  add(decisions: readonly Decision[]): number {
    const { database } = this;
    const insert = database.prepare("insert or ignore into decisions values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    let added = 0;
    database.run("begin");
    for (const record of decisions.toReversed()) {
      insert.run([
        record.id,
        Number(record.state === "allow"),
        record.repository,
        record.resource,
        record.state,
        record.rule,
        record.source,
        record.evaluated_at_unix,
        JSON.stringify(record),
      ]);
      added += database.getRowsModified();
    }
    for (const allowed of added ? [0, 1] : [])
      database.run(
        `delete from decisions where seq in (select seq from decisions where allowed = ? ${NEWEST_FIRST} limit -1 offset ?)`,
        [allowed, this.capacity],
      );
    database.run("commit");
    insert.free();
    if (added) this.revision++;
    return added;
  }

  /** Counters only rise, so an index's newest record tells of all the others: if it is stale, so are they. */
  confirm(newest: Decision, nowUnix: number, route?: string): void {
    const before = this.standings.get(newest.repository);
    const standing = {
      route: route ?? before?.route,
      generation: newest.input_generation,
      current: newest.fresh,
      checkedAt: Math.min(nowUnix, newest.fresh_confirmed_at_unix ?? nowUnix),
    };
    this.standings.set(newest.repository, standing);
    if (
      before?.current !== standing.current ||
      this.movedCounters({ ...newest, input_generation: before.generation }).length
    )
      this.revision++;
  }

  standing(repository: string): Standing | undefined {
    return this.standings.get(repository);
  }

  /** Peryx is asked by route, and answers by name. */
  nameOf(route: string | undefined): string | undefined {
    return [...this.standings].find(([, standing]) => route && standing.route === route)?.[0];
  }

  /** The counters that are known to have moved since a decision. */
  movedCounters({ repository, input_generation }: Decision): string[] {
    const latest = this.standings.get(repository)?.generation;
    return COUNTERS.filter((counter) => latest && latest[counter] > input_generation[counter]);
  }

  /** A page, on the endpoint's contract. */
  query(filter: Filter): DecisionPage {
    const { cursor, limit = 25, ...filters } = filter;
    if (!Number.isInteger(limit) || limit < 1 || limit > 100) throw new DocketError("limit must be between 1 and 100");
    let [where, values] = conditions(filters);
    const owner = sha256(JSON.stringify([where, values])).slice(0, 8);
    if (cursor !== undefined) {
      // The cursor names a record rather than a row, so that it means the same to every instance of a hub.
      const [, tag, at, id] = /^dk_(\w{8})_(-?\d{1,13})_(.+)$/.exec(cursor) ?? [];
      if (tag !== owner) throw new DocketError("the cursor does not belong to this repository and these filters");
      where += " and (at, seq) < (?, coalesce((select seq from decisions where id = ?), 0))";
      values = [...values, Number(at), id];
    }
    const decisions = this.select(`where ${where} ${NEWEST_FIRST} limit ${limit + 1}`, values);
    const last = decisions.length > limit ? decisions[limit - 1] : undefined;
    return {
      decisions: decisions.slice(0, limit),
      next_cursor: last ? `dk_${owner}_${last.evaluated_at_unix}_${last.id}` : null,
    };
  }

  last(filter: Filter): Decision | undefined {
    const [where, values] = conditions(filter);
    return this.select(`where ${where} ${NEWEST_FIRST} limit 1`, values)[0];
  }

  /** Every record of an index, newest first. */
  all(repository: string): Decision[] {
    return this.select(`where repository = ? ${NEWEST_FIRST}`, [repository]);
  }

  repositories(): string[] {
    return rowsOf<{ repository: string }>(this.database, "select distinct repository from decisions").map(
      ({ repository }) => repository,
    );
  }

  save(): void {
    if (!this.file || this.savedRevision === this.revision) return;
    for (const [repository, standing] of this.standings)
      this.database.run("insert or replace into standing values (?, ?)", [repository, JSON.stringify(standing)]);
    saveSnapshot(this.file, this.database);
    this.savedRevision = this.revision;
  }

  close(): void {
    this.database.close();
  }

  private select(clause: string, values: unknown[]): Decision[] {
    return rowsOf<{ record: string }>(this.database, `select record from decisions ${clause}`, values).map(
      ({ record }) => {
        const decision: Decision = JSON.parse(record);
        const standing = this.standings.get(decision.repository);
        const comparable =
          standing && COUNTERS.every((counter) => standing.generation[counter] >= decision.input_generation[counter]);
        // A record that claims to be fresh, and that no check has covered, keeps its claim and gets no time.
        decision.fresh &&= !comparable || (standing.current && this.movedCounters(decision).length === 0);
        decision.fresh_confirmed_at_unix = decision.fresh && comparable ? standing.checkedAt : null;
        return decision;
      },
    );
  }
}
