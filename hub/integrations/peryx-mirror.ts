import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { decisionsAt } from "../../core/decisions/client";
import { DecisionLog } from "../../core/decisions/log";
import { Mirror } from "../../core/decisions/mirror";
import type { DecisionPage, Query } from "../../core/decisions/record";
import { DocketError } from "../../core/errors";
import { sha256 } from "../../core/protocol/ids";
import { Refusal } from "../refusal";
import type { Store } from "../store";
import { integrationsOf } from "./stored";

/** A query waits this long for Peryx, then is answered from the log. */
const PATIENCE = 3000;

/** This instance's copy of the team's Peryx decisions. It can be rebuilt, so it is kept beside the database and not in it. */
export class PeryxMirror {
  private current: { id: string; mirror: Promise<Mirror> } | undefined;

  constructor(
    private readonly store: Store,
    private readonly folder: string | undefined,
    private readonly capacity: number | undefined,
  ) {}

  async refresh(): Promise<void> {
    const open = await this.open();
    if (!open) return;
    await Promise.all(open.routes.map((route) => open.mirror.denials(route)));
    open.mirror.log.save();
  }

  async problems(): Promise<string[]> {
    return [...((await this.open())?.mirror.problems.values() ?? [])];
  }

  async query(route: string, query: Query): Promise<DecisionPage> {
    const open = await this.open();
    if (!open?.routes.includes(route)) throw new Refusal(404, "This hub does not mirror that repository.");
    const { mirror } = open;
    const wantsAllows = (query.state ?? "allow") === "allow" && !query.rule;
    if (!query.cursor)
      await Promise.race([
        mirror.denials(route).then(() => (wantsAllows ? mirror.allows(route, query.resource) : undefined)),
        sleep(PATIENCE, undefined, { ref: false }),
      ]);
    const repository = mirror.log.nameOf(route);
    if (!repository && mirror.problems.has(route))
      throw new Refusal(503, "The hub has not been able to read that repository from Peryx.");
    try {
      return mirror.log.query({ ...query, repository: repository ?? "" });
    } catch (error) {
      throw error instanceof DocketError ? new Refusal(400, error.message) : error;
    }
  }

  private async open(): Promise<{ mirror: Mirror; routes: string[] } | undefined> {
    const [peryx] = await integrationsOf(this.store, "peryx");
    if (!peryx) return undefined;
    if (this.current?.id !== peryx.id) {
      const log = DecisionLog.open(
        this.folder && join(this.folder, `decisions-${sha256(peryx.url).slice(0, 16)}.sqlite`),
        this.capacity,
      );
      this.current = {
        id: peryx.id,
        mirror: log.then((opened) => new Mirror(opened, decisionsAt(peryx.url, peryx), this.store.now)),
      };
    }
    return { mirror: await this.current.mirror, routes: peryx.routes };
  }
}
