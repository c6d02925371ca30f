import { randomBytes } from "node:crypto";
import { join } from "node:path";
import pg from "pg";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { chosenSession, statusOf } from "../../core/consent/state";
import { Machine } from "../../core/machine";
import { randomId } from "../../core/protocol/ids";
import { DAY } from "../../core/words";
import { Work } from "../../core/work/work";
import { createApp } from "../../hub/app";
import { join as joinTeam } from "../../hub/domain/joining";
import { openSession } from "../../hub/domain/signing-in";
import { openStore } from "../../hub/open";
import { hubOf } from "../../hub/server";
import { makeSample } from "../../scripts/tools/sample";
import { Visitor } from "../../scripts/tools/visitor";
import { placesIn, scratch } from "./files";

export const ORIGIN = "http://127.0.0.1:7420";

/** The environment of a hub with an empty database, of the kind that this run is for. */
export async function hubEnv() {
  const env = { DOCKET_MASTER_KEY: randomBytes(32).toString("base64") };
  if (process.env.TEST_DATABASE !== "postgres") return env;
  const name = `t${randomId()}`;
  const client = new pg.Client(`${process.env.TEST_POSTGRES}/postgres`);
  await client.connect();
  await client.query(`create database ${name}`);
  await client.end();
  return { ...env, DATABASE_URL: `${process.env.TEST_POSTGRES}/${name}` };
}

/** A real hub with no socket, on a clock that the test moves. */
export class Team {
  data = scratch();
  skew = 0;
  logs = [];
  now = () => Date.now() + this.skew;
  fetch = async (url, init) => this.app.request(url, init);

  static async start(env = {}) {
    const team = new Team();
    team.env = { ...(await hubEnv()), ...env };
    await team.open();
    onTestFinished(() => team.close());
    team.owner = await team.member("owner");
    return team;
  }

  async open() {
    this.store = await openStore(this.data, this.env, this.now);
    this.hub = hubOf(this.store, ORIGIN, "dist/web", this.env, pino({}, { write: (line) => this.logs.push(line) }));
    this.app = createApp(this.hub);
  }

  close() {
    return this.store.db.destroy();
  }

  /** Copies every row. The function that it gives puts them back, under the running hub, as a restore would. */
  async backup() {
    const { db } = this.store;
    const tables = [];
    for (const { name } of await db.introspection.getTables())
      tables.push([name, await db.selectFrom(name).selectAll().execute()]);
    const storable = (row) =>
      Object.fromEntries(
        Object.entries(row).map(([name, value]) => [name, value instanceof ArrayBuffer ? Buffer.from(value) : value]),
      );
    return () =>
      this.store.db.transaction().execute(async (db) => {
        for (const [name, rows] of tables) {
          await db.deleteFrom(name).execute();
          for (const row of rows) await db.insertInto(name).values(storable(row)).execute();
        }
      });
  }

  async restart() {
    await this.close();
    await this.open();
  }

  /** A signed-in member. It skips the password, whose hashing is slow on purpose. */
  async member(role, name = role, email = `${name.toLowerCase()}@example.com`) {
    const visitor = new Visitor(ORIGIN, this.fetch);
    await this.store.write(async (change) => {
      visitor.member = await joinTeam(
        change,
        { kind: "invite", hash: "", role, email },
        { name, email, password: null, oidc_subject: null },
      );
      visitor.cookie = `docket_session=${await openSession(change, visitor.member)}`;
      await change.db
        .updateTable("sessions")
        .set({ expires_at: this.now() + 9999 * DAY })
        .execute();
    });
    return visitor;
  }

  /** A developer with the sample repo and session, and a linked machine. */
  async developer(name = "Developer", options = {}) {
    const laptop = new Laptop(this, await this.member("member", name), options);
    await laptop.link();
    return laptop;
  }

  async ask(incidentId, reason = "What happened?") {
    await this.owner.visit(`/cases/${incidentId}/asks`, { reason });
    return (
      await this.store.db.selectFrom("incidents").select("ask_id").where("id", "=", incidentId).executeTakeFirst()
    ).ask_id;
  }

  row(askId) {
    return this.store.db.selectFrom("asks").selectAll().where("id", "=", askId).executeTakeFirst();
  }

  read(askId, reader = this.owner) {
    return reader.request(`/asks/${askId}/transcript`, {}, { accept: "application/json" });
  }

  async actions() {
    return (await this.store.db.selectFrom("audit").select("action").orderBy("seq").execute()).map(
      ({ action }) => action,
    );
  }
}

export class Laptop {
  home = scratch();
  keychain = new Map();
  /** Every request that left, and what stands between it and the hub. */
  sent = [];
  network = (_url, _init, forward) => forward();
  announced = [];
  skew = 0;
  syncEnabled = true;

  constructor(team, visitor, { sample, work } = {}) {
    Object.assign(this, { team, visitor }, sample ?? makeSample(this.home));
    this.work = work ?? new Work(join(this.home, "docket"));
    this.machine = this.window();
  }

  /** Another editor window, or the same one after a restart. */
  window() {
    return new Machine({
      home: join(this.home, "docket"),
      editor: "Test",
      secrets: {
        get: async (name) => this.keychain.get(name),
        store: async (name, value) => void this.keychain.set(name, value),
        delete: async (name) => void this.keychain.delete(name),
      },
      fetch: (url, init) => {
        this.sent.push(`${url} ${Buffer.from(init.body ?? "")}`);
        return this.network(url, init, (otherUrl = url, otherInit = init) => this.team.fetch(otherUrl, otherInit));
      },
      now: () => this.team.now() + this.skew,
      work: this.work,
      places: () => placesIn(this.home, this.repo ? [this.repo] : []),
      syncEnabled: () => this.syncEnabled,
      announce: (events) => this.announced.push(...events),
    });
  }

  async link(delegation = true) {
    await this.machine.link(ORIGIN, await this.visitor.shownOnce("/me/link-code"), "Laptop", delegation);
    this.device = await this.machine.device();
    this.log = join(this.device.folder, "log.jsonl");
  }

  async report(severity = "high", commit = this.commit) {
    const finding = await this.work.locate(placesIn(this.home), this.repo, { commit });
    const { id } = await this.machine.cases.record(await this.machine.device(), finding, { severity });
    await this.machine.check();
    return id;
  }

  /** An incident reported, asked about and received. */
  async asked() {
    this.incidentId = await this.report();
    const askId = await this.team.ask(this.incidentId);
    await this.machine.check();
    return askId;
  }

  /** What the page would send for a click on Grant, with these cycles unticked. */
  async approval(askId, unticked = [], machine = this.machine) {
    const state = await (await machine.device()).state();
    const session = chosenSession(state.incidents.get(state.asks.get(askId).incidentId));
    const { digest, rows } = await this.work.preview(await machine.subject(session, askId));
    return {
      session,
      digest,
      ticked: rows.filter(({ number }) => !unticked.includes(number)).map(({ id }) => id),
      toolOutput: false,
      rawFidelity: false,
      endsAt: this.team.now() + 14 * DAY,
    };
  }

  async grant(askId, unticked = [], more = {}) {
    await this.machine.grant(askId, { ...(await this.approval(askId, unticked)), ...more });
  }

  async granted(unticked = []) {
    const askId = await this.asked();
    await this.grant(askId, unticked);
    await this.machine.check();
    return askId;
  }

  async status(askId, machine = this.machine) {
    const snapshot = await machine.snapshot();
    if (snapshot.kind !== "linked") return snapshot.kind;
    const ask = snapshot.state.asks.get(askId);
    return ask && statusOf(ask, snapshot.hubNow);
  }

  goOffline() {
    this.network = () => Promise.reject(new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } }));
  }

  goOnline() {
    this.network = (_url, _init, forward) => forward();
  }
}
