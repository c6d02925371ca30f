import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SAMPLE_REPO } from "../../core/sample/story";
import { DAY } from "../../core/words";
import { Team } from "../support/team";

const FORM = { name: "Shop", lapseDays: 1, grantDays: 2, severityFloor: "low", scrubPatterns: "knee \\w+\r\n" };

test("clocks, the severity floor and scrub patterns reach a machine with its poll", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  for (const bad of [{ scrubPatterns: "(" }, { scrubPatterns: "a*" }, { lapseDays: 0 }, { grantDays: 91 }])
    await expect(team.owner.visit("/settings", { ...FORM, ...bad })).rejects.toThrow("400");
  await team.owner.visit("/settings", FORM);
  const askId = await team.ask(await laptop.report("low"));
  await laptop.machine.check();
  expect((await laptop.device.memo()).settings).toMatchObject({ lapseDays: 1, grantDays: 2, severityFloor: "low" });
  await laptop.grant(askId);
  await laptop.machine.check();
  const row = await team.row(askId);
  expect([row.lapses_at - row.asked_at, Math.round((row.ends_at - row.granted_at) / DAY)]).toEqual([DAY, 2]);
  expect(await (await team.read(askId)).text()).toMatch(/^(?!.*knee).*March for \[REDACTED:/);
});

test("raw fidelity needs the owner's setting and the developer's choice, and never keeps a secret", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const records = readFileSync(laptop.session, "utf8");
  writeFileSync(laptop.session, records.replaceAll("How is the cart", "Ask pat@customer.io how is the cart"));
  const shared = async (rawFidelity) => {
    const askId = await laptop.asked();
    const approval = await laptop.approval(askId);
    const { digest } = await laptop.work.preview(await laptop.machine.subject(approval.session, askId, rawFidelity));
    await laptop.machine.grant(askId, { ...approval, digest, rawFidelity });
    await laptop.machine.check();
    const transcript = await (await team.read(askId)).text();
    for (const secret of laptop.secrets) expect(transcript).not.toContain(secret);
    expect(transcript).toContain("how is the cart");
    return transcript.includes("pat@customer.io");
  };
  const set = (on) => team.owner.visit("/settings/raw-fidelity", { repo: `https://${SAMPLE_REPO}.git`, on });
  await expect(set("")).rejects.toThrow("400");
  expect(await shared(true)).toBe(false);
  await set("yes");
  await team.owner.visit("/settings", FORM);
  expect([await shared(false), await shared(true)]).toEqual([false, true]);
  await set("no");
  expect(await shared(true)).toBe(false);
  expect((await team.actions()).filter((action) => action.startsWith("raw"))).toHaveLength(2);
});
