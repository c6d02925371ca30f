import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { statusOf } from "../../../core/consent/state";
import { incidentId, sha256 } from "../../../core/protocol/ids";
import { isClosed } from "../../../core/protocol/terms";
import { DAY } from "../../../core/words";
import { Work } from "../../../core/work/work";
import { verifyAudit } from "../../../hub/domain/audit-trail";
import { newLinkCode } from "../../../hub/domain/devices";
import { scratch, writeSession } from "../files";
import { Laptop, ORIGIN, Team } from "../team";
import { Network } from "./network";
import { Account, marker, Oracle } from "./oracle";

export const CYCLES = [1, 2, 3];
const REPO = "git.example.com/sample/shop";

/** The sessions never change, so each is scrubbed once. */
class RememberingWork extends Work {
  known = new Map();

  preview(subject) {
    const name = JSON.stringify([subject.session, subject.options]);
    if (!this.known.has(name)) this.known.set(name, super.preview(subject));
    return this.known.get(name);
  }
}

/** What all sequences share: a hub that is emptied between them, two sessions, and the incidents that they caused. */
export async function makeStage() {
  const team = await Team.start();
  const developer = await team.member("member");
  const home = scratch();
  const sessions = [0, 1].map((session) =>
    writeSession(
      home,
      home,
      CYCLES.map((cycle) => ({
        prompt: `Prompt ${marker(session, cycle)}`,
        tools: [{ name: "Bash", input: { command: `echo ${marker(session, cycle)}` }, output: "tool-output" }],
        reply: `Reply ${marker(session, cycle)}`,
      })),
    ),
  );
  const incidents = [0, 1, 0].map((session, index) => {
    const commit = sha256(`${index}`).slice(0, 40);
    const candidates = [{ ...sessions[session], confidence: "high", cycles: [1], cycleIds: [], evidence: [] }];
    const about = { repo: REPO, root: home, commit, subject: "Change", authorEmail: developer.member.email };
    return {
      id: incidentId(REPO, commit),
      session,
      finding: { ...about, authored: true, agentInvolved: true, candidates },
    };
  });
  return {
    team,
    developer,
    incidents,
    work: new RememberingWork(home),
    empty: await team.backup(),
    reached: new Set(),
  };
}

/** One developer with two laptops, each with two windows, and the hub. */
export class World {
  laptops = [];
  rows = [];
  reported = new Set();
  critical = new Set();
  incidentOfAsk = new Map();

  static async start(stage) {
    const world = Object.assign(new World(), stage);
    const { team } = world;
    await stage.empty();
    rmSync(join(team.data, "audit-head.json"), { force: true });
    team.store.lastWitnessed = undefined;
    team.skew = 0;
    world.oracle = new Oracle(stage.reached);
    world.network = new Network(team.fetch, world.oracle);
    for (const _ of [0, 1]) await world.addLaptop();
    return world;
  }

  async addLaptop() {
    const laptop = new Laptop(this.team, this.developer, { sample: {}, work: this.work });
    const code = await this.team.store.write((change) => newLinkCode(change, this.developer.member));
    await laptop.machine.link(ORIGIN, code, "Laptop", true);
    laptop.deviceId = [...laptop.keychain.keys()][0].split(".").at(-1);
    Object.assign(laptop, { account: new Account(), windows: [laptop.machine, laptop.window()] });
    laptop.network = (url, init) => this.network.send(laptop, url, init);
    // An auto-grant counts as consent only from when the developer is told of it.
    laptop.announced = { push: (...events) => events.map((event) => this.announced(laptop, event)) };
    this.laptops.push(laptop);
  }

  announced({ account }, { type, askId, grant }) {
    if (type !== "granted") return;
    const incident = this.incidents.find(({ id }) => id === this.incidentOfAsk.get(askId));
    this.reached.add("auto-grant");
    this.oracle.require(account.sinceAutoGrant?.has(incident.id), "auto-grant was off, or the incident is older");
    this.oracle.require(this.critical.has(incident.id), "auto-grant took an incident that is not critical");
    this.oracle.require(!account.heldBack.has(incident.session), "auto-grant took a session that was held back");
    this.oracle.require(grant.endsAt <= this.team.now() + 15 * DAY, "auto-grant outlasts the team's limit");
    account.consents.set(askId, {
      markers: CYCLES.map((cycle) => marker(incident.session, cycle)),
      endsAt: grant.endsAt,
    });
  }

  async judgeHub() {
    const { db } = this.team.store;
    this.rows = await db
      .selectFrom("asks")
      .leftJoin("copies", "copies.ask_id", "asks.id")
      .selectAll("asks")
      .select("copies.ask_id as copy")
      .orderBy("asked_at")
      .execute();
    for (const row of this.rows) this.incidentOfAsk.set(row.id, row.incident_id);
    this.oracle.judgeHub(this.rows, new Set(this.rows.map(({ copy }) => copy)), this.team.now(), this.laptops);
    for (const line of this.team.logs.splice(0))
      if (JSON.parse(line).level >= 50) this.oracle.fault(`the hub failed: ${line}`);
  }

  /** Judges the hub, and the page of a window that may show something new. */
  async judge(laptop, window) {
    await this.judgeHub();
    if (!laptop) return;
    laptop.snapshot = await window.snapshot();
    this.oracle.judgePage(laptop, laptop.snapshot, this.rows, this.team.now());
  }

  /** Lets a task run to its end on a network that works. */
  async finish(task) {
    for (let flight = this.network.flightOf(task); flight; flight = this.network.flightOf(task)) {
      if (flight.reply && flight.laptop.account.sinceAutoGrant) await this.judgeHub();
      await this.network.advance(flight);
    }
  }

  /** Lets everything arrive, then holds each laptop's log against the hub's. */
  async settle() {
    const { network, team, oracle } = this;
    while (network.flights.length) await this.finish(network.flights[0].task);
    for (const stray of network.strays.splice(0)) await network.reachHub(stray);
    // The second laptop can add to the audit trail, so the first looks once more.
    for (const laptop of [...this.laptops, this.laptops[0]])
      await this.finish(await network.start(laptop.windows[0], "check"));
    const devices = await team.store.db.selectFrom("devices").selectAll().execute();
    const reads = await team.store.db.selectFrom("reads").selectAll().execute();
    const audit = await team.store.db.selectFrom("audit").select(["seq", "hash", "action", "ask_id"]).execute();
    for (const laptop of this.laptops) {
      await this.judge(laptop, laptop.windows[1]);
      if (oracle.faults.length) return;
      const { state, memo } = laptop.snapshot;
      const device = devices.find(({ id }) => id === laptop.deviceId);
      oracle.require(state.unlinked === Boolean(device.removed_at), "the two sides disagree about the link");
      this.compareAsks(laptop, reads, audit);
      if (state.unlinked) continue;
      oracle.require(!laptop.windows[0].failure, `a check fails: ${laptop.windows[0].failure?.message}`);
      oracle.require(device.log_hash === state.head.hash, "the hub lacks the log's head");
      oracle.require(
        audit.some(({ hash }) => hash === memo.auditHead.hash),
        "the machine's audit head is not the hub's",
      );
      oracle.require(
        Boolean(device.delegation) === state.delegation && Boolean(device.auto_grant) === Boolean(state.autoGrant),
        "the two sides disagree about a switch",
      );
    }
    oracle.require(!(await verifyAudit(team.store.db)).firstBad, "the audit trail is broken");
  }

  compareAsks({ snapshot: { state }, deviceId, home }, reads, audit) {
    const { oracle } = this;
    const rows = this.rows.filter((row) => row.device_id === deviceId);
    for (const row of rows.filter((row) => !isClosed(row.state) && state.incidents.has(row.incident_id)))
      oracle.require(state.asks.has(row.id), "an open ask never arrived");
    for (const ask of state.asks.values()) {
      const row = rows.find(({ id }) => id === ask.id);
      const status = statusOf(ask, 0);
      const theirs = row?.state ?? "withdrawn";
      oracle.require(
        isClosed(theirs) ? status === ask.closed : status === theirs,
        `once quiet, the machine has ${status} and the hub has ${theirs}`,
      );
      if (row)
        oracle.require(
          audit.some(
            ({ action, ask_id }) => ask_id === ask.id && action === `ask.${theirs.replace("waiting", "made")}`,
          ),
          `the audit trail lacks ${theirs}`,
        );
      for (const { seq, at } of state.unlinked || !row ? [] : reads.filter(({ ask_id }) => ask_id === ask.id))
        oracle.require(
          ask.reads.some((read) => read.id === seq && read.at === at),
          "a read never reached the machine",
        );
    }
    const files = readdirSync(join(home, "docket/devices", deviceId), { recursive: true });
    oracle.require(!files.some((name) => /^spool./.test(name)), "frozen bytes were left on disk");
  }

  end() {
    for (const { home } of this.laptops) rmSync(home, { recursive: true });
  }
}
