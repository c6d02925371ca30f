import { statusOf } from "../../../core/consent/state";
import { statusInWords } from "../../../core/consent/status-words";
import { isClosed } from "../../../core/protocol/terms";
import { stateAt } from "../../../hub/domain/closing";

export const marker = (session, cycle) => `zebra-${session}-${cycle}`;
const markersIn = (text) => [...new Set(text.match(/zebra-\d-\d/g))].sort().join();

/** What one developer did at one laptop, and what reached it. It is kept apart from the log that it is held against. */
export class Account {
  /** By ask: the markers that may leave, and until when. */
  consents = new Map();
  closedByDeveloper = new Set();
  heldBack = new Set();
  /** Incidents first seen since auto-grant was switched on. Undefined while it is off. */
  sinceAutoGrant = undefined;
  heard = new Set();
  shownClosed = new Map();
}

/** Judges every request that leaves, and the state of both sides after every step. */
export class Oracle {
  faults = [];
  closedOnHub = new Map();
  /** What the sequences reached, so that a run which proves nothing fails. */
  constructor(reached) {
    this.reached = reached;
  }

  fault(message) {
    this.faults.push(message);
  }

  require(holds, message) {
    if (!holds) this.fault(message);
  }

  left({ account }, url, body) {
    const askId = /asks\/(\w+)\/grant/.exec(url)?.[1];
    if (!askId) return this.require(!body.includes("zebra"), "transcript text left outside a grant");
    const consent = account.consents.get(askId);
    this.require(consent, "a transcript left without consent");
    this.require(!account.closedByDeveloper.has(askId), "a transcript left after it was revoked");
    this.require(!consent || markersIn(body) === consent.markers.join(), `what left is not what was ticked: ${body}`);
    this.require(!body.includes("tool-output"), "tool output left without being switched on");
  }

  heard({ account }, reply) {
    for (const { id, state } of reply.asks ?? (reply.state ? [reply] : [])) {
      account.heard.add(`${id} ${state}`);
      if (isClosed(state)) account.heard.add(`${id} closed`);
    }
    for (const id of reply.unknown ?? []) account.heard.add(`${id} closed`);
    if (reply.code === "device-removed") account.heard.add("removed");
  }

  judgeHub(rows, copies, now, laptops) {
    for (const row of rows) {
      const state = stateAt(row, now);
      const before = this.closedOnHub.get(row.id);
      this.require(
        !before || state === before || (before === "restored" && isClosed(state)),
        `${before} became ${state}`,
      );
      if (isClosed(state)) this.closedOnHub.set(row.id, state);
      this.require(copies.has(row.id) === (row.state === "granted"), `a copy does not match the state ${row.state}`);
      if (!row.granted_at) continue;
      const consent = laptops.find(({ deviceId }) => deviceId === row.device_id).account.consents.get(row.id);
      this.require(consent && row.ends_at <= consent.endsAt, "the hub grants more than was consented to");
      this.require(row.granted_at < row.lapses_at, "the hub took a grant after the lapse");
    }
  }

  /** A restored hub may forget why an ask closed, but not that it did. */
  restored() {
    for (const id of this.closedOnHub.keys()) this.closedOnHub.set(id, "restored");
  }

  judgePage({ account, deviceId }, snapshot, rows, now) {
    if (snapshot.kind !== "linked") return this.fault(`the page is ${snapshot.kind}: ${snapshot.message}`);
    for (const ask of snapshot.state.asks.values()) {
      const status = statusOf(ask, snapshot.hubNow);
      const heard = (what) => account.heard.has(`${ask.id} ${what}`);
      const row = rows.find(({ id, device_id }) => id === ask.id && device_id === deviceId);
      const shown = account.shownClosed.get(ask.id);
      this.reached.add(status);
      this.require(!shown || status === shown, `the page went from ${shown} to ${status}`);
      if (account.closedByDeveloper.has(ask.id))
        this.require(isClosedOrClosing(status), `the page shows ${status} after a denial or a revoke`);
      if (status === "sending" || status === "granted")
        this.require(account.consents.has(ask.id), `the page shows ${status} without consent`);
      if (status === "granted") this.require(heard("granted"), "the page shows granted before the hub did");
      if (ask.denial && statusInWords(ask, status, snapshot.hubNow).includes("can see your reason"))
        this.require(heard("denied"), "the page says that a reason was seen, and the hub never had it");
      if (!CLOSED.includes(status)) continue;
      account.shownClosed.set(ask.id, status);
      this.require(heard("closed") || account.heard.has("removed"), `the page shows ${status} before the hub did`);
      this.require(!row || stateAt(row, now) !== "granted", `the page shows ${status}, and the copy is readable`);
    }
  }
}

const CLOSED = ["denied", "revoked", "lapsed", "expired", "withdrawn", "returned"];
const isClosedOrClosing = (status) => [...CLOSED, "denying", "revoking"].includes(status);
