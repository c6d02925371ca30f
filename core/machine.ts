import { isDeepStrictEqual } from "node:util";
import { autoGrantRefusal } from "./consent/auto-grant";
import { askIn, grant } from "./consent/decisions";
import type { Device, SyncMemo } from "./consent/device";
import { DRAFT_CHANGED, Drafts } from "./consent/drafts";
import type { LogEvent } from "./consent/events";
import { namedInEarlierLog } from "./consent/inspect";
import type { Selection } from "./consent/payload";
import { pruneCopies } from "./consent/retention";
import { chosenSession, hasUnconfirmedClosing, type State, statusOf } from "./consent/state";
import { DocketError, messageOf } from "./errors";
import type { SessionKey } from "./sessions/model";
import type { Places } from "./sessions/reader";
import { Cases } from "./sync/cases";
import { deliver, exchange } from "./sync/check";
import { type Fetch, HubError } from "./sync/hub-client";
import { type Connection, connect, forget, link, readPointer, type Surroundings } from "./sync/link";
import { DAY } from "./words";
import type { Subject, WorkApi } from "./work/work";

export interface MachineOptions extends Surroundings {
  work: WorkApi;
  places(): Places;
  syncEnabled(): boolean;
  /** Told of what this window's checks add to the log. One window adds each event, so one announces it. */
  announce(events: LogEvent[]): void;
}

export type Snapshot =
  | { kind: "unlinked" }
  | { kind: "broken"; hub: string | undefined; message: string }
  | { kind: "linked"; state: State; memo: SyncMemo; hubNow: number; unrecorded: boolean };

/** What the developer previewed and chose. */
export interface Approval extends Selection {
  session: SessionKey;
  digest: string;
  rawFidelity: boolean;
  endsAt: number;
  /** Called once the bytes are ready. It throws to stop the grant. */
  recheck?(): Promise<void>;
}

const SYNC_OFF = "Sync is switched off, so this machine makes no request to the hub.";

/** A developer's machine, as one editor window sees it. */
export class Machine {
  readonly drafts: Drafts;
  readonly cases: Cases;
  /** Why this window's last check failed. It is kept nowhere else: a failed check writes nothing. */
  failure: { message: string; at: number } | undefined;
  private connection: (Connection & { deviceId: string }) | undefined;
  private checking: Promise<unknown> = Promise.resolve();
  private checksUnderWay = 0;

  constructor(readonly options: MachineOptions) {
    this.drafts = new Drafts(options.home);
    this.cases = new Cases(options.work, options.places);
  }

  async snapshot(): Promise<Snapshot> {
    let hub: string | undefined;
    try {
      hub = (await readPointer(this.options))?.hub;
      if (!hub) return { kind: "unlinked" };
      const device = await this.device();
      const [state, memo] = [await device.state(), await device.memo()];
      return { kind: "linked", state, memo, hubNow: device.now() + memo.clockOffset, unrecorded: device.hasUnrecorded };
    } catch (error) {
      return { kind: "broken", hub, message: messageOf(error) };
    }
  }

  async device(): Promise<Device> {
    return (await this.connected()).device;
  }

  async link(address: string, code: string, deviceName: string, delegation: boolean): Promise<void> {
    if (!this.options.syncEnabled()) throw new DocketError(SYNC_OFF);
    await link(this.options, address, code, deviceName, delegation);
    this.failure = undefined;
  }

  /** Closes every ask and grant of this device on the hub, and only then forgets the link. It needs no readable log. */
  async unlink(): Promise<void> {
    if (!this.options.syncEnabled()) throw new DocketError(SYNC_OFF);
    const { device, hub, deviceId } = await this.connected();
    await hub.unlink().catch((error) => {
      if (!(error instanceof HubError && ["device-removed", "device-unknown"].includes(error.code ?? ""))) throw error;
    });
    await device.record((state) => (state.unlinked ? [] : [{ type: "unlinked" }])).catch(() => undefined);
    await forget(this.options, deviceId);
  }

  /** Polls, and delivers what is decided. An unlinked machine makes no request. `eager` retries cases that failed lately. */
  async check(eager = false): Promise<void> {
    if (!(await readPointer(this.options))) return;
    try {
      // An upload can hang for minutes, and the retry of a closing must not queue behind it.
      if (this.checksUnderWay++ > 0 && hasUnconfirmedClosing(await (await this.device()).state())) await this.tell();
      const result = this.checking.then(() => this.settle(eager));
      this.checking = result.catch(() => undefined);
      await result;
      this.failure = undefined;
    } catch (error) {
      this.failure = { message: messageOf(error), at: this.options.now() };
      throw error;
    } finally {
      this.checksUnderWay--;
    }
  }

  /** Tells the hub of a closing at once, without waiting behind a check that may be uploading or indexing. */
  async tell(): Promise<void> {
    if (!this.options.syncEnabled()) throw new DocketError(SYNC_OFF);
    const { device, hub } = await this.connected();
    if (!(await device.state()).unlinked) this.announce(await exchange(device, hub));
  }

  async prune(): Promise<void> {
    const device = (await readPointer(this.options)) && (await this.device());
    await pruneCopies(this.options.home, this.options.now(), device);
  }

  /** How a session is scrubbed: for an ask, or with none as it would be for any. */
  async subject(session: SessionKey, askId?: string, wantsRawFidelity = false): Promise<Subject> {
    const snapshot = await this.snapshot();
    if (askId && snapshot.kind !== "linked")
      throw new DocketError(snapshot.kind === "broken" ? snapshot.message : "This machine is not linked to a hub.");
    const linked = snapshot.kind === "linked" ? snapshot : undefined;
    const incident = askId && linked ? linked.state.incidents.get(askIn(linked.state, askId).incidentId) : undefined;
    const rawFidelity =
      wantsRawFidelity && Boolean(linked?.memo.settings.rawFidelityRepos.includes(incident?.repo ?? ""));
    const { agent, id, file } = session;
    return {
      session: { agent, id, file },
      options: {
        root: incident?.root,
        marked: (await this.drafts.read(session))?.marked ?? [],
        teamPatterns: linked?.memo.settings.scrubPatterns,
        rawFidelity,
      },
    };
  }

  /** Decides a grant. The next check delivers it. */
  async grant(askId: string, approval: Approval, automatic = false): Promise<void> {
    const { session, digest, ticked, toolOutput, endsAt } = approval;
    const draft = await this.drafts.read(session);
    const subject = await this.subject(session, askId, approval.rawFidelity);
    const frozen = await this.options.work.freeze({ ...subject, digest }, { ticked, toolOutput });
    if (automatic && (await this.holdsBack(session))) throw new DocketError("A cycle of this session is unticked.");
    // Freezing can take seconds, and the page stays live.
    await approval.recheck?.();
    if (!isDeepStrictEqual(await this.drafts.read(session), draft)) throw new DocketError(DRAFT_CHANGED);
    await grant(await this.device(), { askId, session, frozen, endsAt, automatic });
    // The log has the unticked cycles too, so a draft that cannot be saved loses nothing.
    await this.drafts.saveTicks(session, { ticked, unticked: frozen.untickedIds }).catch(() => undefined);
  }

  private async connected(): Promise<Connection & { deviceId: string }> {
    const pointer = await readPointer(this.options);
    if (!pointer) throw new DocketError('This machine is not linked to a hub. Run "Docket: Link to Hub".');
    // Sync can be switched off in the middle of a check.
    const fetch: Fetch = (url, init) =>
      this.options.syncEnabled() ? this.options.fetch(url, init) : Promise.reject(new DocketError(SYNC_OFF));
    if (this.connection?.deviceId !== pointer.deviceId)
      this.connection = { ...(await connect({ ...this.options, fetch }, pointer)), deviceId: pointer.deviceId };
    return this.connection;
  }

  private announce(events: LogEvent[]): void {
    if (events.length) this.options.announce(events);
  }

  private async settle(eager: boolean): Promise<void> {
    if (!this.options.syncEnabled()) throw new DocketError(SYNC_OFF);
    const { device, hub } = await this.connected();
    if ((await device.state()).unlinked) return;
    // Each round can add to the log, and the hub should hold the head that results.
    for (let round = 0; round < 4; round++) {
      const heard = await exchange(device, hub);
      // Before the upload: if the window closes during it, the next one delivers the grant and announces nothing.
      this.announce([...heard, ...(await this.autoGrant(device))]);
      await deliver(device, hub, (events) => this.announce(events));
      if (round === 0) await this.cases.notice(device, eager);
      if ((await device.state()).head.seq === (await device.memo()).acknowledged.seq) break;
    }
    await device.log.keepReserve();
  }

  /** An untick that was never acted on is still the developer's word about a session. */
  private async holdsBack(session: SessionKey): Promise<boolean> {
    return Boolean((await this.drafts.read(session))?.ticks?.unticked.length);
  }

  private async autoGrant(device: Device): Promise<LogEvent[]> {
    const events: LogEvent[] = [];
    const state = await device.state();
    if (!state.autoGrant) return events;
    const { clockOffset, settings } = await device.memo();
    for (const ask of state.asks.values()) {
      const hubNow = device.now() + clockOffset;
      const session = chosenSession(state.incidents.get(ask.incidentId));
      if (!session || statusOf(ask, hubNow) !== "waiting" || autoGrantRefusal(state, ask, device.now(), clockOffset))
        continue;
      try {
        if ((await this.holdsBack(session)) || namedInEarlierLog(this.options.home, device.folder, session)) continue;
        const { digest, rows, damage } = await this.options.work.preview(await this.subject(session, ask.id));
        if (damage.length) continue;
        const ticked = rows.map(({ id }) => id);
        await this.grant(
          ask.id,
          { session, digest, ticked, toolOutput: false, rawFidelity: false, endsAt: hubNow + settings.grantDays * DAY },
          true,
        );
        const granted = (await device.state()).asks.get(ask.id)?.grant;
        if (granted) events.push({ type: "granted", askId: ask.id, grant: granted });
      } catch {
        // It stays a waiting request, and the inbox shows what is wrong when the developer opens it.
      }
    }
    return events;
  }
}
