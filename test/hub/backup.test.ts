import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { revoke } from "../../core/consent/decisions";
import { verifyAudit } from "../../hub/domain/audit-trail";
import { keepHouse } from "../../hub/housekeeping";
import { integrationsOf } from "../../hub/integrations/stored";
import { docket, scratch, write } from "../support/files";
import { hubEnv, Team } from "../support/team";

const hub = (data, env, ...args) => docket(["hub", ...args, "--data", data], { env: { ...process.env, ...env } });

const OWNER = ["--owner", "Owner@example.com"];

function backUp(team) {
  const file = join(scratch(), "team.backup");
  expect(hub(team.data, team.env, "backup", file)).toMatchObject({ status: 0, stderr: "" });
  return file;
}

test.each([
  ["its own kind of database, in the same folder", {}],
  ["SQLite, on a new machine", { DATABASE_URL: "" }],
])("a backup of %s restores the team and revives no grant and no reader", async (_name, source) => {
  const team = await Team.start(source);
  const laptop = await team.developer();
  const secret = randomBytes(16).toString("hex");
  await team.owner.visit("/settings/integrations/sentry", { secret, repos: "1 example.com/a" });
  const granted = await laptop.granted();
  const waiting = await laptop.asked();
  const leaver = await team.member("admin");
  const [file, before] = [backUp(team), await team.actions()];
  expect(readFileSync(file, "utf8")).not.toMatch(new RegExp(`"copies"|discount|${secret}`));
  if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
  await team.owner.visit(`/team/${leaver.member.id}/remove`, {});
  await revoke(laptop.device, granted);
  await laptop.machine.check();

  await team.close();
  if ("DATABASE_URL" in source) team.data = scratch();
  for (const suffix of ["", "-wal", "-shm"]) rmSync(join(team.data, `hub.sqlite${suffix}`), { force: true });
  team.env = { ...(await hubEnv()), DOCKET_MASTER_KEY: team.env.DOCKET_MASTER_KEY };
  expect(hub(team.data, team.env, "restore", file, ...OWNER)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`${leaver.member.email} was an admin`),
    stderr: "",
  });
  await team.open();

  expect(await team.owner.visit("/cases")).toMatch(/^\/sign-in/);
  team.owner = await team.member("owner", "Second");
  expect([(await team.read(granted)).status, (await team.row(waiting)).state]).toEqual([410, "withdrawn"]);
  await laptop.machine.check();
  expect([await laptop.status(granted), await laptop.status(waiting)]).toEqual(["revoked", "withdrawn"]);
  expect((await team.actions()).slice(0, before.length + 1)).toEqual([...before, "hub.restored"]);
  expect((await verifyAudit(team.store.db)).firstBad).toBeUndefined();
  expect(await integrationsOf(team.store, "sentry")).toMatchObject([{ secret }]);
  expect(await team.owner.visit("/team")).toContain(leaver.member.email);
  expect((await team.read(await laptop.granted())).status).toBe(200);
  const readers = await team.store.db.selectFrom("members").select("email").where("role", "!=", "member").execute();
  expect(readers.map(({ email }) => email).sort()).toEqual(["owner@example.com", team.owner.member.email].sort());
});

test("a restore that is refused leaves the way clear for one that is right", async () => {
  const team = await Team.start();
  const file = backUp(team);
  const [data, wrongKey] = [scratch(), await hubEnv()];
  const rightKey = { ...wrongKey, DOCKET_MASTER_KEY: team.env.DOCKET_MASTER_KEY };
  const cut = write(join(scratch(), "cut"), readFileSync(file, "utf8").replace(/.*\n$/, ""));
  for (const [env, from, why] of [
    [{ ...wrongKey, DOCKET_MASTER_KEY: "" }, file, "needs the hub's master key"],
    [wrongKey, file, "another master key"],
    [rightKey, cut, "cut short"],
    [rightKey, "package.json", "Docket backup"],
    [rightKey, file, "--owner. The backup's owners, who may have left since: owner@example.com"],
  ])
    expect(hub(data, env, "restore", from)).toMatchObject({ status: 1, stderr: expect.stringContaining(why) });
  expect(hub(data, rightKey, "restore", file, "--owner", "a@example.com").stderr).toContain("not a member");
  expect(hub(data, rightKey, "restore", file, ...OWNER).status).toBe(0);
  expect(hub(data, rightKey, "restore", file).stderr).toContain("already has a team");
  expect(hub(data, wrongKey, "restore", file).stderr).toContain("not the one that the database was made with");
});

test("after housekeeping, a copy of SQLite's files holds no key of a revoked grant", async () => {
  const team = await Team.start({ DATABASE_URL: "" });
  const laptop = await team.developer();
  const { db } = team.store;
  const patience = async () => (await sql`pragma busy_timeout`.execute(db)).rows;
  const usual = await patience();
  for (let round = 0; round < 2; round++) {
    const askId = await laptop.granted();
    const key = Buffer.from((await db.selectFrom("copies").select("wrapped_key").executeTakeFirst()).wrapped_key);
    // Another process reads them: closing a database's file here would drop this one's locks on it.
    const onDisk = () => {
      const script = "for (const file of process.argv.slice(1)) process.stdout.write(fs.readFileSync(file))";
      const files = ["hub.sqlite", "hub.sqlite-wal"].map((name) => join(team.data, name));
      return execFileSync(process.execPath, ["-e", script, ...files], { maxBuffer: 1 << 28 }).includes(key);
    };
    expect(onDisk()).toBe(true);
    await laptop.visitor.visit(`/me/asks/${askId}/revoke`, {});
    await keepHouse(team.hub);
    expect([onDisk(), await patience()]).toEqual([false, usual]);
  }
});

test("a mistyped folder is not made into a new hub", () => {
  const data = join(scratch(), "typo");
  for (const command of ["backup", "reset-password"]) expect(hub(data, {}, command, "x").stderr).toContain("no hub in");
  expect(existsSync(data)).toBe(false);
});

test.each([
  [{ DOCKET_PUBLIC_URL: "" }, [], "http://127.0.0.1:7420"],
  [{ DOCKET_PUBLIC_URL: "https://docket.example.com/cases" }, [], "https://docket.example.com"],
  [{}, ["--host", "::1"], "http://[::1]:7420"],
])("with %j and %j, a reset link starts as the hub's own links do", async (env, flags, origin) => {
  const team = await Team.start();
  const { stdout } = hub(team.data, { ...team.env, ...env }, "reset-password", "owner@example.com", ...flags);
  expect(stdout.split("/join/")[0]).toBe(origin);
});
