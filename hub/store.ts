import type { Kysely } from "kysely";
import { DocketError } from "../core/errors";
import { sha256 } from "../core/protocol/ids";
import { DEFAULT_SETTINGS } from "../core/protocol/terms";
import type { AuditHead, Settings } from "../core/protocol/wire";
import type { AuditRow, Tables } from "./db/schema";
import type { Vault } from "./vault";

export type Db = Kysely<Tables>;
type Team = Tables["team"];

export const auditHash = (
  previous: string,
  { seq, at, actor, action, incident_id, ask_id, detail }: Omit<AuditRow, "hash">,
): string => sha256(JSON.stringify([previous, seq, at, actor, action, incident_id, ask_id, detail]));

export const settingsOf = (team: Pick<Team, "settings">): Settings => ({
  ...DEFAULT_SETTINGS,
  ...JSON.parse(team.settings),
});

export async function holdsHead(db: Db, { seq, hash }: AuditHead): Promise<boolean> {
  const entry = await db.selectFrom("audit").select("hash").where("seq", "=", seq).executeTakeFirst();
  return seq === 0 || entry?.hash === hash;
}

/** What keeps a closing final when the database is swapped for an older one. */
export interface Witness {
  /** Keeps a head outside the database. */
  note(head: AuditHead): void;
  /** Called first in a change to a database that lacks that head. */
  mend(change: Change, head: AuditHead): Promise<void>;
}

/** One transaction, holding the team's write lock. */
export class Change {
  /** Set when an ask is granted or closes, so that the head is noted outside the database. */
  needsWitness = false;
  casesChanged = false;

  constructor(
    readonly db: Db,
    readonly vault: Vault,
    readonly now: number,
    readonly team: Team,
  ) {}

  get settings(): Settings {
    return settingsOf(this.team);
  }

  /** Adds to the audit trail, and gives the entry's number. */
  async audit(
    actor: string,
    action: string,
    detail: object = {},
    about: { incident?: string; ask?: string } = {},
  ): Promise<number> {
    const { team } = this;
    const entry = {
      seq: team.audit_seq + 1,
      at: this.now,
      actor,
      action,
      incident_id: about.incident ?? null,
      ask_id: about.ask ?? null,
      detail: JSON.stringify(detail),
    };
    Object.assign(team, { audit_seq: entry.seq, audit_hash: auditHash(team.audit_hash, entry), audit_at: entry.at });
    await this.db
      .insertInto("audit")
      .values({ ...entry, hash: team.audit_hash })
      .execute();
    return entry.seq;
  }
}

export class Store {
  /** The head that this instance last noted. A database that lacks it was restored under the running hub. */
  lastWitnessed: AuditHead | undefined;
  private sealed: AuditHead | undefined;

  constructor(
    readonly db: Db,
    readonly vault: Vault,
    readonly now: () => number,
    private readonly witness?: Witness,
  ) {}

  /** With `rekey`, a database that has no team yet takes this master key, whichever it was made with. */
  async initialise(rekey = false): Promise<void> {
    const key_check = this.vault.seal("key check");
    const team = {
      id: 1,
      name: "Docket",
      settings: "{}",
      key_check,
      audit_seq: 0,
      audit_hash: "",
      audit_at: 0,
      cases_seq: 0,
    } as const;
    await this.db
      .insertInto("team")
      .values(team)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    if (rekey)
      await this.db
        .updateTable("team")
        .set({ key_check })
        .where(({ not, exists, selectFrom }) => not(exists(selectFrom("members").select("members.id"))))
        .execute();
    if ((await this.team()).key_check !== key_check)
      throw new DocketError("This master key is not the one that the database was made with.");
  }

  team(): Promise<Team> {
    return this.db.selectFrom("team").selectAll().executeTakeFirstOrThrow();
  }

  sealOf({ seq, hash, at }: Omit<AuditHead, "seal">): string {
    return this.vault.seal(`head ${seq} ${hash} ${at}`);
  }

  headOf({
    audit_seq: seq,
    audit_hash: hash,
    audit_at: at,
  }: Pick<Team, "audit_seq" | "audit_hash" | "audit_at">): AuditHead {
    if (this.sealed?.hash !== hash) this.sealed = { seq, hash, at, seal: this.sealOf({ seq, hash, at }) };
    return this.sealed;
  }

  /**
   * Runs a change alone, across all instances: the first statement locks the team's one row. State, copy and audit
   * entry commit together, and audit order is commit order.
   */
  async write<Result>(apply: (change: Change) => Promise<Result>): Promise<Result> {
    const [result, change] = await this.db.transaction().execute(async (db) => {
      const team = await db.updateTable("team").set({ id: 1 }).returningAll().executeTakeFirstOrThrow();
      const current = new Change(db, this.vault, this.now(), team);
      const { lastWitnessed } = this;
      if (lastWitnessed && !(await holdsHead(db, lastWitnessed))) {
        await this.witness?.mend(current, lastWitnessed);
        current.needsWitness = true;
      }
      const outcome = await apply(current);
      if (current.casesChanged) team.cases_seq = team.audit_seq;
      await db.updateTable("team").set(team).execute();
      return [outcome, current] as const;
    });
    if (change.needsWitness) {
      this.lastWitnessed = this.headOf(change.team);
      this.witness?.note(this.lastWitnessed);
    }
    return result;
  }
}
