import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { deny, revoke, setSwitch } from "../../core/consent/decisions";
import { DAY } from "../../core/words";
import { gitIn } from "../support/files";
import { Team } from "../support/team";

async function start(on = true) {
  const team = await Team.start();
  const laptop = await team.developer();
  if (on) await setSwitch(laptop.device, "auto-grant", true);
  // Each amended commit is a new incident with the same session behind it.
  const incident = async (severity = "critical", ...amend) => {
    team.skew += 1000;
    gitIn(laptop.repo)("commit", "--amend", "-m", `Change ${team.skew}`, ...amend);
    laptop.incidentId = await laptop.report(severity, "HEAD");
    const ask = [...(await laptop.device.state()).asks.values()].find(
      ({ incidentId }) => incidentId === laptop.incidentId,
    );
    laptop.askId = ask?.id;
    return laptop.status(ask?.id);
  };
  return { team, laptop, incident };
}

test("it is off by default, and needs the delegation", async () => {
  const { laptop, incident } = await start(false);
  expect(await incident()).toBe(undefined);
  await setSwitch(laptop.device, "auto-grant", true);
  await setSwitch(laptop.device, "delegation", false);
  await expect(setSwitch(laptop.device, "auto-grant", true)).rejects.toThrow("allow your team to ask");
  await setSwitch(laptop.device, "delegation", true);
  expect((await laptop.device.state()).autoGrant).toBe(undefined);
});

test("a critical incident is granted with nobody asking, scrubbed, announced and revocable", async () => {
  const { team, laptop, incident } = await start();
  expect([await incident("high"), await incident()]).toEqual([undefined, "granted"]);
  const text = await (await team.read(laptop.askId)).text();
  expect(text).toContain("REDACTED");
  for (const held of [...laptop.secrets, '"output"']) expect(text).not.toContain(held);
  expect(laptop.announced.filter(({ type }) => type === "granted")).toHaveLength(1);
  await revoke(laptop.device, laptop.askId);
  await laptop.machine.check();
  expect((await team.read(laptop.askId)).status).toBe(410);
  expect(await incident()).toBe("waiting");
});

test("it stops at three a day", async () => {
  const { team, incident } = await start();
  expect([await incident(), await incident(), await incident(), await incident()]).toEqual([
    "granted",
    "granted",
    "granted",
    "waiting",
  ]);
  team.skew += 4 * DAY;
  expect(await incident()).toBe("granted");
});

test("it does not reach back to an earlier incident", async () => {
  const { laptop, incident } = await start(false);
  await incident("high");
  await setSwitch(laptop.device, "auto-grant", true);
  await laptop.report("critical", "HEAD");
  expect(laptop.sent.join()).not.toContain("/grant");
});

test.each([
  ["denied", (laptop, askId) => deny(laptop.device, askId, "No")],
  ["trimmed", (laptop, askId) => laptop.grant(askId, [2])],
  ["damaged", (laptop) => appendFileSync(laptop.session, '{"type":"us\n')],
])("it skips a session that was %s", async (_name, act) => {
  const { laptop, incident } = await start();
  await act(laptop, await laptop.asked());
  expect(await incident()).toBe("waiting");
});

test("it skips a session that was denied before the machine was linked again", async () => {
  const { laptop, incident } = await start(false);
  await deny(laptop.device, await laptop.asked(), "No");
  await laptop.machine.unlink();
  await laptop.link();
  await setSwitch(laptop.device, "auto-grant", true);
  expect(await incident()).toBe("waiting");
});

test("it skips a commit by someone else", async () => {
  const { incident } = await start();
  expect(await incident("critical", "--author", "Other <other@example.com>")).toBe("waiting");
});

test("it skips a session that was denied on the hub before this machine heard of the ask", async () => {
  const { team, laptop, incident } = await start();
  const askId = await team.ask(await laptop.report());
  await laptop.visitor.visit(`/me/asks/${askId}/deny`, { reason: "It is private." });
  expect([await incident(), await laptop.status(askId)]).toEqual(["waiting", "denied"]);
});

test("it gives way to a cycle that is unticked while the session is being scrubbed", async () => {
  const { laptop, incident } = await start();
  const preview = laptop.work.preview.bind(laptop.work);
  laptop.work.preview = async (subject) => {
    const result = await preview(subject);
    await laptop.machine.drafts.update(subject.session, () => ({
      ticks: { ticked: [], unticked: [result.rows[1].id] },
    }));
    return result;
  };
  expect(await incident()).toBe("waiting");
});

test("it is announced before the upload, which the window may not outlive", async () => {
  const { laptop, incident } = await start();
  let announced;
  laptop.network = (url, _init, forward) => {
    if (url.includes("/grant")) announced = laptop.announced.filter(({ type }) => type === "granted").length;
    return forward();
  };
  expect([await incident(), announced]).toEqual(["granted", 1]);
});

test("it is checked again at signing, in case it was switched off meanwhile", async () => {
  const laptop = await (await Team.start()).developer();
  const askId = await laptop.asked();
  await expect(laptop.machine.grant(askId, await laptop.approval(askId), true)).rejects.toThrow("Auto-grant is off");
});
