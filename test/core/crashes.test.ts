import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { revoke } from "../../core/consent/decisions";
import { inspect } from "../../core/consent/inspect";
import { scratch } from "../support/files";
import { Team } from "../support/team";

const script = join(scratch(), "window.cjs");
const UNTICKED = [2, 3, 6];
const SLOW = 600_000;

beforeAll(() =>
  build({
    entryPoints: ["test/support/crash/window.ts"],
    outfile: script,
    bundle: true,
    platform: "node",
    logLevel: "error",
  }),
);

async function start() {
  const team = await Team.start();
  const laptop = await team.developer();
  const incidentId = await laptop.report();
  const server = createServer(getRequestListener(team.app.fetch)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());

  /** Runs a window in another process, and gives all that it said before it ended. */
  const run = (plan) =>
    new Promise((resolve, reject) => {
      const hub = `http://127.0.0.1:${server.address().port}`;
      const whole = { hub, home: join(laptop.home, "docket"), keychain: Object.fromEntries(laptop.keychain), ...plan };
      execFile(process.execPath, [script, JSON.stringify(whole)], (error, stdout) => {
        const said = Object.assign({}, ...stdout.split("\n").slice(0, -1).map(JSON.parse));
        const killed = said.step && (error?.signal === "SIGKILL" || process.platform === "win32");
        return error && !killed ? reject(error) : resolve(said);
      });
    });

  async function asked() {
    const askId = await team.ask(incidentId);
    await laptop.machine.check();
    return askId;
  }

  async function granted() {
    const askId = await asked();
    await laptop.grant(askId, UNTICKED);
    await laptop.machine.check();
    return askId;
  }

  /** A dead window's lock goes stale in five seconds. One test waits them out, and the rest move its date. */
  function restart() {
    if (existsSync(`${laptop.log}.lock`)) utimesSync(`${laptop.log}.lock`, 0, 0);
    laptop.machine = laptop.window();
  }

  async function expectAgreement(askId, status) {
    const { state, unfinished } = await inspect(laptop.device.folder);
    const device = await team.store.db.selectFrom("devices").select("log_hash").executeTakeFirst();
    const response = await team.read(askId);
    expect([await laptop.status(askId), (await team.row(askId)).state]).toEqual([status, status]);
    expect([device.log_hash, unfinished]).toEqual([state.head.hash, false]);
    expect(readdirSync(join(laptop.device.folder, "spool"))).toEqual([]);
    expect(response.status).toBe(status === "granted" ? 200 : 410);
    const text = await response.text();
    expect(text).not.toMatch(/knee|staging/);
    if (status === "granted") expect(JSON.parse(text).items.filter(({ kind }) => kind === "cycle")).toHaveLength(3);
  }

  return { team, laptop, run, asked, granted, restart, expectAgreement };
}

/** Tries each step in turn, until the window outlives them all. Gives the steps' names. */
async function atEachStep(attempt) {
  const steps = [];
  for (let dieAt = 1; ; dieAt++) {
    const step = await attempt(dieAt);
    if (!step) return steps.join("\n");
    steps.push(step);
  }
}

describe("a window that is killed", () => {
  test("at any step of a grant has shared all that was ticked or nothing, and says which", {
    timeout: SLOW,
  }, async () => {
    const { team, laptop, run, asked, restart, expectAgreement } = await start();
    const steps = await atEachStep(async (dieAt) => {
      const askId = await asked();
      const { step, decided } = await run({ askId, approval: await laptop.approval(askId, UNTICKED), dieAt });
      restart();
      const [ours, theirs] = [await laptop.status(askId), (await team.row(askId)).state];
      expect(
        ["sending waiting", "sending granted", "granted granted", ...(decided ? [] : ["waiting waiting"])],
        step,
      ).toContain(`${ours} ${theirs}`);
      await laptop.machine.check();
      if (ours === "waiting") {
        expect((await team.row(askId)).state, step).toBe("waiting");
        await laptop.grant(askId, UNTICKED);
        await laptop.machine.check();
      }
      await expectAgreement(askId, "granted");
      return step;
    });
    for (const step of [
      "rename copy",
      "halfway through appending",
      "flushing log",
      "halfway through sending grant",
      "the reply to grant",
      "rm copy",
    ])
      expect(steps).toContain(step);
  });

  test("at any step of a revoke never forgets one that it took, nor calls it done too soon", {
    timeout: SLOW,
  }, async () => {
    const { team, laptop, run, granted, restart, expectAgreement } = await start();
    const steps = await atEachStep(async (dieAt) => {
      const askId = await granted();
      const { step, decided } = await run({ askId, dieAt });
      restart();
      const [ours, theirs] = [await laptop.status(askId), (await team.row(askId)).state];
      expect(
        ["revoking granted", "revoking revoked", "revoked revoked", ...(decided ? [] : ["granted granted"])],
        step,
      ).toContain(`${ours} ${theirs}`);
      if (ours === "granted") await revoke(await laptop.machine.device(), askId);
      await laptop.machine.check();
      await expectAgreement(askId, "revoked");
      return step;
    });
    for (const step of [
      "halfway through appending",
      "flushing log",
      "halfway through sending sync",
      "the reply to sync",
    ])
      expect(steps).toContain(step);
  });

  test("while it holds the lock delays another window's revoke, and does not block it", async () => {
    const { laptop, run, granted, expectAgreement } = await start();
    const askId = await granted();
    await run({ askId, dieAt: 3 });
    expect(existsSync(`${laptop.log}.lock`)).toBe(true);
    await revoke(laptop.device, askId);
    await laptop.machine.check();
    await expectAgreement(askId, "revoked");
  });
});

describe("a full disk", () => {
  test("at any point of a grant shares nothing unless it says so, and harms no file", { timeout: SLOW }, async () => {
    const { team, laptop, run, asked, restart, expectAgreement } = await start();
    await team.store.db.updateTable("team").set({ settings: '{"grantDays":5}' }).execute();
    const outcomes = new Set();
    for (let free = 0; !outcomes.has("delivered"); free += 200) {
      const askId = await asked();
      const approval = await laptop.approval(askId, UNTICKED);
      const { decided, refusal, failure } = await run({ askId, approval, free });
      outcomes.add(decided ? (failure ? "decided" : "delivered") : "refused");
      restart();
      expect((await laptop.device.memo()).settings.grantDays, `${free} bytes free`).toBe(5);
      await laptop.machine.drafts.read(approval.session);
      await laptop.machine.check();
      if (!decided) {
        expect(refusal).toContain("The disk is full");
        expect([await laptop.status(askId), (await team.row(askId)).state]).toEqual(["waiting", "waiting"]);
        await laptop.grant(askId, UNTICKED);
        await laptop.machine.check();
      }
      await expectAgreement(askId, "granted");
    }
    expect([...outcomes]).toEqual(["refused", "decided", "delivered"]);
  });

  test.each([
    ["with the reserve to spend", { free: 0, reclaims: true }, false],
    ["when another program takes the reserve's room", { free: 0 }, true],
    ["with room for half an entry", { free: 150 }, true],
    ["nor does a read-only one", { free: 0, code: "EROFS" }, true],
    ["nor does a failing one", { free: 150, code: "EIO" }, true],
  ])("does not block a revoke, %s", async (_name, disk, unrecorded) => {
    const { team, laptop, run, granted, restart, expectAgreement } = await start();
    const askId = await granted();
    expect(await run({ askId, ...disk })).toMatchObject({ decided: true, status: "revoked", unrecorded });
    expect((await team.read(askId)).status).toBe(410);
    restart();
    await laptop.machine.check();
    await expectAgreement(askId, "revoked");
  });

  test("keeps a revoke made offline, for the next window to deliver", async () => {
    const { laptop, run, granted, restart, expectAgreement } = await start();
    const askId = await granted();
    expect(await run({ askId, free: 0, reclaims: true, offline: true })).toMatchObject({ status: "revoking" });
    restart();
    expect(await laptop.status(askId)).toBe("revoking");
    await laptop.machine.check();
    await expectAgreement(askId, "revoked");
  });

  test("does not leave the reserve short for good", async () => {
    const { laptop, run, granted } = await start();
    const askId = await granted();
    const reserve = join(laptop.device.folder, "reserve");
    const { size } = statSync(reserve);
    rmSync(reserve);
    await run({ askId, free: 10_000 });
    await laptop.machine.check();
    expect(statSync(reserve).size).toBe(size);
  });
});
