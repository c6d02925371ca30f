// The files in test/stored/ were written by the release that their folder names. They are never made again.
import { cpSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { inspect } from "../../core/consent/inspect";
import { statusOf } from "../../core/consent/state";
import { verifyAudit } from "../../hub/domain/audit-trail";
import { Team } from "../support/team";

const V1 = "test/stored/v1";

test("a consent log of version 1 opens whole", async () => {
  const { state, memo } = await inspect(V1);
  const asks = [...state.asks.values()];
  expect(asks.map((ask) => statusOf(ask, memo.checkedAt))).toEqual(["granted", "revoked", "denied", "waiting"]);
  expect(asks[0].reads.map(({ reader }) => reader)).toEqual(["owner"]);
  expect([asks[2].denial, state.incidents.size, state.delegation]).toEqual(["It is private.", 4, true]);
});

test("a hub database of version 1 opens whole, and its transcript can be read", async () => {
  const { state, memo } = await inspect(V1);
  const team = new Team();
  team.skew = memo.checkedAt - Date.now();
  team.env = { DOCKET_MASTER_KEY: Buffer.alloc(32, 1).toString("base64") };
  cpSync(V1, team.data, { recursive: true });
  await team.open();
  onTestFinished(() => team.close());
  const ids = [...state.asks.keys()];
  expect((await Promise.all(ids.map((id) => team.row(id)))).map((row) => row.state).join()).toBe(
    "granted,revoked,denied,waiting",
  );
  expect((await verifyAudit(team.store.db)).firstBad).toBeFalsy();
  const transcript = await (await team.read(ids[0], await team.member("admin"))).text();
  expect(transcript.match(/Prompt \d/g)).toEqual(["Prompt 1", "Prompt 3"]);
});
