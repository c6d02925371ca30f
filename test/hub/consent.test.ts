import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deny, revoke, setSwitch } from "../../core/consent/decisions";
import { DeviceKey } from "../../core/consent/device-key";
import { sha256 } from "../../core/protocol/ids";
import { grantStatement } from "../../core/protocol/signatures";
import { DAY, HOUR } from "../../core/words";
import { keepHouse } from "../../hub/housekeeping";
import { Laptop, ORIGIN, Team } from "../support/team";

async function start() {
  const team = await Team.start();
  return { team, laptop: await team.developer() };
}

const copies = (team) => team.store.db.selectFrom("copies").selectAll().execute();

test("only the question travels before a grant, and only ticked cycles after it", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  expect(laptop.sent.join()).not.toMatch(/cart|discount|knee|\.jsonl/i);
  await laptop.grant(askId, [2, 3, 6]);
  expect(await laptop.status(askId)).toBe("sending");
  await laptop.machine.check();
  expect(await laptop.status(askId)).toBe("granted");
  const { items } = await (await team.read(askId)).json();
  expect(items.map((item) => item.count ?? item.kind)).toEqual(["cycle", 2, "cycle", "cycle", 1]);
  expect(items[1]).toEqual({ kind: "gap", count: 2 });
  expect(laptop.sent.join()).not.toMatch(/knee|staging/);
});

test("every move is in both logs, each opening included, and each side holds the other's head", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.granted();
  await team.read(askId);
  await team.read(askId, await team.member("admin"));
  await revoke(laptop.device, askId);
  await laptop.machine.check();
  const state = await laptop.device.state();
  expect(state.asks.get(askId).reads.map(({ reader }) => reader)).toEqual(["owner", "admin"]);
  expect((await team.actions()).filter((action) => /^(ask|transcript)/.test(action))).toEqual([
    "ask.made",
    "ask.received",
    "ask.granted",
    "transcript.opened",
    "transcript.opened",
    "ask.revoked",
  ]);
  expect((await team.store.db.selectFrom("devices").select("log_hash").executeTakeFirst()).log_hash).toBe(
    state.head.hash,
  );
  expect((await laptop.device.memo()).auditHead.hash).toBe((await team.store.team()).audit_hash);
  expect([(await team.read(askId)).status, await copies(team)]).toEqual([410, []]);
});

test("the hub refuses a grant that is unsigned, signed by another device, altered or replayed", async () => {
  const { team, laptop } = await start();
  const other = await team.developer("Other");
  const askId = await laptop.asked();
  const body = JSON.stringify({ version: 1, agent: "x", items: [], redactions: {} });
  const terms = {
    askId,
    incidentId: laptop.incidentId,
    digest: sha256(body),
    endsAt: team.now() + DAY,
    automatic: false,
  };
  const signature = laptop.device.key.sign(grantStatement(terms));
  const put = async (change, from = laptop) => {
    const {
      id = askId,
      text = body,
      ...query
    } = { digest: terms.digest, endsAt: terms.endsAt, automatic: false, signature, ...change };
    const { token } = JSON.parse([...from.keychain.values()][0]);
    return (
      await team.fetch(`${ORIGIN}/api/v1/asks/${id}/grant?${new URLSearchParams(query)}`, {
        method: "PUT",
        body: text,
        headers: { authorization: `Bearer ${token}` },
      })
    ).status;
  };
  const altered = body.replace('"x"', '"y"');
  expect(await put({ signature: "" })).toBe(403);
  expect(await put({ signature: new DeviceKey().sign(grantStatement(terms)) })).toBe(403);
  expect(await put({ signature: other.device.key.sign(grantStatement(terms)) }, other)).toBe(403);
  expect(await put({ text: altered })).toBe(400);
  expect(await put({ text: altered, digest: sha256(altered) })).toBe(403);
  expect(await put({ endsAt: terms.endsAt + 1 })).toBe(403);
  expect((await team.row(askId)).state).toBe("waiting");
  expect(await put({})).toBe(200);
  const second = await team.ask(laptop.incidentId);
  expect(await put({ id: second })).toBe(403);
  expect((await team.row(second)).state).toBe("waiting");
});

test("a grant that arrives late is lapsed, not shared", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  laptop.network = (url, _init, forward) => {
    if (url.includes("/grant")) team.skew += 3 * DAY;
    return forward();
  };
  await laptop.machine.check();
  expect([await laptop.status(askId), await copies(team)]).toEqual(["lapsed", []]);
});

test("a grant is unreadable from its end, before any clean-up, and can be shortened but never lengthened", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId, [], { endsAt: team.now() + HOUR });
  await laptop.machine.check();
  team.skew += HOUR;
  expect([(await team.read(askId)).status, (await copies(team)).length]).toEqual([410, 1]);
  await keepHouse(team.hub);
  expect(await copies(team)).toEqual([]);

  const second = await team.ask(laptop.incidentId);
  await laptop.machine.check();
  await laptop.grant(second, [], { endsAt: team.now() + 80 * DAY });
  await team.owner.visit("/settings", { name: "Team", lapseDays: 1, grantDays: 90, severityFloor: "low" });
  await laptop.machine.check();
  expect((await team.row(second)).ends_at).toBeLessThanOrEqual(team.now() + 14 * DAY);
  expect((await laptop.device.memo()).settings).toMatchObject({ lapseDays: 1, grantDays: 90, severityFloor: "low" });
});

test("copies are encrypted, each under its own key", async () => {
  const { team, laptop } = await start();
  await laptop.granted();
  await laptop.granted();
  const stored = await copies(team);
  expect(Buffer.from(stored[0].body).toString("latin1")).not.toContain("cart");
  expect(
    new Set(stored.map((copy) => team.store.vault.unwrap(copy.wrapped_key, copy.ask_id).toString("hex"))).size,
  ).toBe(2);
});

test("denied is final, and asking again makes a new ask", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  await expect(deny(laptop.device, askId, "  ")).rejects.toThrow("Give a reason");
  await deny(laptop.device, askId, "It is private.");
  await expect(laptop.grant(askId)).rejects.toThrow("already denied");
  await laptop.machine.check();
  expect(await team.owner.visit(`/cases/${laptop.incidentId}`)).toContain("It is private.");
  expect(await team.ask(laptop.incidentId)).not.toBe(askId);
});

test("switching the delegation off stops asks and leaves grants alone", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.granted();
  await setSwitch(laptop.device, "delegation", false);
  await laptop.machine.check();
  await expect(team.ask(laptop.incidentId)).rejects.toThrow("switched off requests");
  expect((await team.read(askId)).status).toBe(200);
});

test("a member denies and revokes from the hub, and the machine follows", async () => {
  const { team, laptop } = await start();
  const granted = await laptop.granted();
  const waiting = await team.ask(laptop.incidentId);
  await laptop.machine.check();
  await laptop.visitor.visit(`/me/asks/${granted}/revoke`, {});
  await laptop.visitor.visit(`/me/asks/${waiting}/deny`, { reason: "Laptop lost" });
  await laptop.machine.check();
  expect([await laptop.status(granted), await laptop.status(waiting), await copies(team)]).toEqual([
    "revoked",
    "denied",
    [],
  ]);
});

test("an asker withdraws an ask and hands a grant back", async () => {
  const { team, laptop } = await start();
  const granted = await laptop.granted();
  const waiting = await team.ask(laptop.incidentId);
  await laptop.machine.check();
  for (const id of [granted, waiting]) await team.owner.visit(`/asks/${id}/close`, {});
  await laptop.machine.check();
  expect([await laptop.status(granted), await laptop.status(waiting), await copies(team)]).toEqual([
    "returned",
    "withdrawn",
    [],
  ]);
});

test.each([
  ["removing the member", (team, laptop) => team.owner.visit(`/team/${laptop.visitor.member.id}/remove`, {})],
  [
    "removing the device",
    async (team, laptop) => team.owner.visit(`/devices/${(await laptop.device.state()).link.deviceId}/remove`, {}),
  ],
  ["unlinking", (_team, laptop) => laptop.machine.unlink()],
])("%s closes its asks and grants", async (_name, remove) => {
  const { team, laptop } = await start();
  const granted = await laptop.granted();
  const waiting = await team.ask(laptop.incidentId);
  await remove(team, laptop);
  expect([(await team.row(granted)).state, (await team.row(waiting)).state, await copies(team)]).toEqual([
    "revoked",
    "withdrawn",
    [],
  ]);
  await laptop.machine.check().catch(() => undefined);
  expect((await laptop.device.state()).asks.get(granted)).toMatchObject({ closed: "revoked", hubState: "revoked" });
});

test("an unlinked machine, or one with sync off, makes no request", async () => {
  const team = await Team.start();
  const laptop = new Laptop(team, await team.member("member"));
  await laptop.machine.check();
  expect(laptop.sent).toEqual([]);
  await laptop.link();
  laptop.syncEnabled = false;
  await expect(laptop.machine.check()).rejects.toThrow("Sync is switched off");
  await expect(laptop.machine.tell()).rejects.toThrow("Sync is switched off");
  expect(laptop.sent).toHaveLength(1);
});

test("a link code works once, however it is typed", async () => {
  const team = await Team.start();
  const laptop = new Laptop(team, await team.member("member"));
  const code = await laptop.visitor.shownOnce("/me/link-code");
  await expect(laptop.machine.link("http://hub.example.com", code, "A", true)).rejects.toThrow("https://");
  await laptop.machine.link(`${ORIGIN}/me`, ` ${code.toLowerCase().replaceAll("-", " ")}`, "A", true);
  await expect(laptop.machine.link(ORIGIN, code, "B", true)).rejects.toThrow("wrong, used");
});

test("a denial with a character that the database refuses does not hold up a revoke", async () => {
  const { team, laptop } = await start();
  const granted = await laptop.granted();
  const waiting = await team.ask(laptop.incidentId);
  await laptop.machine.check();
  await deny(laptop.device, waiting, "Pasted\0 text");
  await revoke(laptop.device, granted);
  await laptop.machine.check();
  expect([(await team.row(waiting)).denial, (await team.read(granted)).status]).toEqual(["Pasted text", 410]);
});

describe("a database restored from a backup", () => {
  test.each([
    ["the hub restarts", (team) => team.restart()],
    ["the hub keeps running", () => undefined],
  ])("serves no grant that was revoked since, when %s", async (_name, then) => {
    const { team, laptop } = await start();
    const askId = await laptop.granted();
    const restore = await team.backup();
    await laptop.visitor.visit(`/me/asks/${askId}/revoke`, {});
    await restore();
    await then(team);
    expect((await team.read(askId)).status).toBe(410);
    await keepHouse(team.hub);
    expect(await copies(team)).toEqual([]);
  });

  test("is mended by the machine when the hub has lost its own note too", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.granted();
    const restore = await team.backup();
    await revoke(laptop.device, askId);
    await laptop.machine.check();
    await restore();
    rmSync(join(team.data, "audit-head.json"));
    await team.restart();
    await laptop.machine.check();
    expect([(await team.read(askId)).status, (await laptop.device.state()).cuts.length]).toEqual([410, 1]);
  });

  test("does not take a revoked grant again from a machine that never heard that it arrived", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.asked();
    const restore = await team.backup();
    await laptop.grant(askId);
    laptop.network = async (url, _init, forward) => {
      const response = await forward();
      return url.includes("/grant") ? Response.error() : response;
    };
    await expect(laptop.machine.check()).rejects.toThrow();
    await laptop.visitor.visit(`/me/asks/${askId}/revoke`, {});
    await restore();
    await team.restart();
    laptop.goOnline();
    await laptop.machine.check();
    expect([(await team.read(askId)).status, await copies(team)]).toEqual([410, []]);
  });

  test("does not reopen an ask that was denied on the hub", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.asked();
    const restore = await team.backup();
    await laptop.visitor.visit(`/me/asks/${askId}/deny`, { reason: "Laptop lost" });
    await restore();
    await team.restart();
    await laptop.grant(askId);
    await laptop.machine.check();
    expect([(await team.row(askId)).state, laptop.sent.join().includes("/grant")]).toEqual(["withdrawn", false]);
  });

  test("lets a machine that it no longer knows unlink, and link again", async () => {
    const team = await Team.start();
    const laptop = new Laptop(team, await team.member("member"));
    const restore = await team.backup();
    await laptop.link();
    await restore();
    await expect(laptop.machine.check()).rejects.toThrow("does not know this device");
    expect((await laptop.device.state()).unlinked).toBe(false);
    await laptop.machine.unlink();
    await laptop.link();
    await laptop.machine.check();
  });
});

test("a grant is cut to the team's limit when that was shortened before it arrived", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  await team.owner.visit("/settings", { name: "Team", lapseDays: 3, grantDays: 1, severityFloor: "high" });
  await laptop.machine.check();
  const { ends_at } = await team.row(askId);
  expect(ends_at).toBeLessThanOrEqual(team.now() + DAY);
  expect((await laptop.device.state()).asks.get(askId).endsAt).toBe(ends_at);
});

test("a poll that is overtaken inside the hub does not undo a switch", async () => {
  const { team, laptop } = await start();
  const incidentId = await laptop.report();
  await setSwitch(laptop.device, "auto-grant", true);
  const { polling } = team.hub;
  const poll = polling.poll.bind(polling);
  polling.poll = async (...args) => {
    polling.poll = poll;
    await setSwitch(laptop.device, "delegation", false);
    await laptop.window().check();
    return poll(...args);
  };
  await laptop.machine.tell();
  await expect(team.ask(incidentId)).rejects.toThrow("switched off requests");
});

test("a restore does not turn a grant that has ended back into a waiting ask", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  const restore = await team.backup();
  await laptop.grant(askId, [], { endsAt: team.now() + HOUR });
  await laptop.machine.check();
  team.skew += HOUR;
  await restore();
  await team.restart();
  expect((await team.row(askId)).state).toBe("withdrawn");
});
