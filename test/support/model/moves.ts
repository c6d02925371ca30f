import { deny, revoke, setSwitch } from "../../../core/consent/decisions";
import { recordIncident } from "../../../core/consent/incidents";
import { chosenSession } from "../../../core/consent/state";
import { DocketError } from "../../../core/errors";
import { DAY, HOUR } from "../../../core/words";
import { keepHouse } from "../../../hub/housekeeping";
import { marker } from "./oracle";
import { CYCLES } from "./world";

/** Whether the machine took a decision. It may refuse one, since a window can show an ask that has closed. */
const taken = (decision) =>
  decision.then(
    () => true,
    (error) => (error instanceof DocketError ? false : Promise.reject(error)),
  );

/** Mostly one that fits, and now and then any. */
const likely = (random, items, fits) => random.pick(random.chance(0.9) ? items.filter(fits) : items);
const asksOn = (laptop) => [...(laptop.snapshot?.state.asks.values() ?? [])];
const unanswered = (ask) => !ask.closed && !ask.grant;
const incidentOf = (world, ask) => world.incidents.find(({ id }) => id === ask.incidentId);

const remove = (team, { deviceId }) =>
  team.owner.request(`/devices/${deviceId}/remove`, {}, { accept: "application/json" });

function closedByDeveloper(world, { account }, ask) {
  account.closedByDeveloper.add(ask.id);
  if (chosenSession(world.laptop.snapshot.state.incidents.get(ask.incidentId)))
    account.heldBack.add(incidentOf(world, ask).session);
}

/** A window runs one check at a time. While it does, it can still tell the hub of a decision. */
function talk({ network, window }) {
  const checking = network.flights.some(({ task }) => task.window === window && task.kind === "check");
  return network.start(window, checking ? "tell" : "check");
}

async function decided(world) {
  if (world.random.chance(0.2)) return;
  const task = await talk(world);
  if (world.random.chance(0.4)) await world.finish(task);
}

/** Moves an exchange, after which its own laptop is the one to look at. */
function flight(world, fits = () => true) {
  const chosen = world.random.pick(world.network.flights.filter(fits));
  if (chosen) Object.assign(world, { laptop: chosen.laptop, window: world.random.pick(chosen.laptop.windows) });
  return chosen;
}

/** Each move acts on `world.laptop` and `world.window`, and gives false if there is nothing for it to act on. */
export const MOVES = {
  async report(world) {
    const { random, laptop, window } = world;
    const { id, finding } = random.pick(world.incidents);
    const device = await window.device();
    const severity = random.chance(0.4) ? "critical" : "high";
    if (severity === "critical") world.critical.add(id);
    if (!(await device.state()).incidents.has(id)) laptop.account.sinceAutoGrant?.add(id);
    await recordIncident(device, random.chance(0.15) ? { ...finding, candidates: [] } : finding, { severity });
    world.reported.add(id);
    const task = await talk(world);
    if (random.chance(0.85)) await world.finish(task);
  },

  async ask(world) {
    const { random, rows, team } = world;
    const free = (id) => !rows.some((row) => row.incident_id === id && row.state === "waiting");
    const id = likely(random, [...world.reported], free);
    if (!id) return false;
    await team.owner.request(`/cases/${id}/asks`, { reason: "Why?" }, { accept: "application/json" });
    if (random.chance(0.7)) await world.finish(await talk(world));
  },

  async grant(world) {
    const { random, laptop, window } = world;
    const ask = likely(random, asksOn(laptop), unanswered);
    const session = ask && chosenSession(laptop.snapshot.state.incidents.get(ask.incidentId));
    if (!session) return false;
    const { digest, rows } = await world.work.preview(await window.subject(session, ask.id));
    const cycles = random.some(CYCLES, 0.7);
    const ticked = cycles.map((number) => rows[number - 1].id);
    const endsAt = laptop.snapshot.hubNow + random.pick([HOUR, 2 * DAY, 14 * DAY, 14 * DAY]);
    if (!(await taken(window.grant(ask.id, { session, digest, ticked, toolOutput: false, endsAt })))) return;
    const { account } = laptop;
    const incident = incidentOf(world, ask);
    world.oracle.require(unanswered(ask), "an ask was answered twice");
    account.consents.set(ask.id, { markers: cycles.map((cycle) => marker(incident.session, cycle)), endsAt });
    if (cycles.length < CYCLES.length) account.heldBack.add(incident.session);
    await decided(world);
  },

  async deny(world) {
    const ask = likely(world.random, asksOn(world.laptop), unanswered);
    if (!ask) return false;
    if (!(await taken(deny(await world.window.device(), ask.id, "No")))) return;
    closedByDeveloper(world, world.laptop, ask);
    await decided(world);
  },

  async revoke(world) {
    const ask = likely(world.random, asksOn(world.laptop), ({ grant, closed }) => grant && !closed);
    if (!ask?.grant) return false;
    await revoke(await world.window.device(), ask.id);
    if (!ask.closed) closedByDeveloper(world, world.laptop, ask);
    await decided(world);
  },

  async flip(world) {
    const { random, laptop, window } = world;
    const which = random.pick(["delegation", "auto-grant"]);
    const on = random.chance(0.65);
    if (!(await taken(setSwitch(await window.device(), which, on)))) return;
    if (!on || which === "auto-grant") laptop.account.sinceAutoGrant = on ? new Set() : undefined;
    await decided(world);
  },

  async check(world) {
    const task = await talk(world);
    if (world.random.chance(0.3)) await world.finish(task);
  },

  async advance(world) {
    const chosen = flight(world);
    if (!chosen) return false;
    const { task } = chosen;
    for (let legs = 1 + world.random.below(3); legs > 0 && world.network.flightOf(task); legs--) {
      await world.network.advance(world.network.flightOf(task));
      await world.judgeHub();
    }
  },

  async lose(world) {
    const chosen = flight(world);
    if (!chosen) return false;
    if (!chosen.reply && world.random.chance(0.5)) await world.network.advance(chosen);
    await world.network.lose(chosen);
  },

  async repeatRequest({ network, random }) {
    const request = random.pick([...network.strays, ...network.replies]);
    if (!request) return false;
    await network.reachHub(request);
  },

  async repeatReply(world) {
    const { network, random } = world;
    const chosen = flight(world);
    const old = random.pick(
      network.replies.filter(({ laptop, url }) => laptop === chosen?.laptop && url === chosen.url),
    );
    if (!old) return false;
    await network.answer(chosen, old.reply);
  },

  async restart(world) {
    const { laptop, window } = world;
    world.network.abandon(({ task }) => task.window === window);
    world.window = laptop.window();
    laptop.windows[laptop.windows.indexOf(window)] = world.window;
  },

  async wait({ team, random }) {
    team.skew += random.pick([HOUR, DAY, 3 * DAY, 14 * DAY]);
    if (random.chance(0.3)) await keepHouse(team.hub);
  },

  async skew({ laptop, random }) {
    laptop.skew = random.pick([-5 * DAY, -HOUR, 0, HOUR, 5 * DAY]);
  },

  async read({ team, random, rows, oracle, reached }) {
    const row = likely(random, rows, ({ state }) => state === "granted");
    if (!row) return false;
    const { ok } = await team.read(row.id);
    oracle.require(!ok || !oracle.closedOnHub.has(row.id), "a closed grant was read");
    if (ok) reached.add("read");
  },

  async closeOnHub({ team, developer, random, rows }) {
    const row = likely(random, rows, ({ due_at }) => due_at);
    if (!row) return false;
    const headers = { accept: "application/json" };
    if (random.chance(0.5)) await team.owner.request(`/asks/${row.id}/close`, {}, headers);
    else if (row.state === "waiting") await developer.request(`/me/asks/${row.id}/deny`, { reason: "No" }, headers);
    else await developer.request(`/me/asks/${row.id}/revoke`, {}, headers);
  },

  async removeDevice({ team, laptop, rows }) {
    if (rows.length < 2) return false;
    laptop.removed = true;
    await remove(team, laptop);
  },

  async backUpOrRestore(world) {
    if (world.rows.length === 0) return false;
    if (!world.restore) {
      world.restore = await world.team.backup();
      return;
    }
    await world.restore();
    world.oracle.restored();
    world.reached.add("restore");
    await keepHouse(world.team.hub);
    await world.judgeHub();
    // A restore brings back the roster as it was, so the owner has to repeat a removal.
    for (const laptop of world.laptops) if (laptop.removed) await remove(world.team, laptop);
  },
};

const WEIGHTS = {
  ...{ report: 3, ask: 8, grant: 14, deny: 3, revoke: 6, flip: 3, check: 3, advance: 10, lose: 4 },
  ...{ repeatRequest: 3, repeatReply: 2, restart: 2, wait: 3, skew: 1, read: 3, closeOnHub: 2 },
  ...{ removeDevice: 1, backUpOrRestore: 3 },
};

/** Each move's name, as often as it should be drawn. */
export const DECK = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));
