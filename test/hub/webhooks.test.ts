import { createHmac } from "node:crypto";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { DAY } from "../../core/words";
import { deliverWebhooks } from "../../hub/integrations/webhooks";
import { listen } from "../support/loopback";
import { ORIGIN, Team } from "../support/team";

async function start(format, name) {
  const team = await Team.start();
  const receiver = { status: 200, got: [] };
  const { url } = await listen(async (request, response) => {
    receiver.got.push({ headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status, { location: "/moved" }).end();
  });
  const secret = await team.owner.shownOnce("/settings/integrations/webhook", { url: `${url}/private-path`, format });
  return { team, receiver, secret, laptop: await team.developer(name), deliver: () => deliverWebhooks(team.hub) };
}

test("the ask and its answer are delivered once, signed, with no transcript text or typed reason", async () => {
  const { team, receiver, secret, laptop, deliver } = await start("generic");
  const askId = await laptop.asked();
  await Promise.all([deliver(), deliver()]);
  await laptop.grant(askId);
  await laptop.machine.check();
  await deliver();
  team.skew = DAY;
  await deliver();
  expect(receiver.got.map(({ body }) => JSON.parse(body))).toMatchObject([
    { type: "ask.waiting", askId, developer: { email: "developer@example.com" }, url: `${ORIGIN}/me` },
    { type: "ask.granted", askId, asker: "owner", url: `${ORIGIN}/cases/${laptop.incidentId}` },
  ]);
  for (const { headers, body } of receiver.got) {
    const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
      .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
      .digest("base64");
    expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
    expect(body).not.toMatch(/cart|discount|knee|What happened/i);
  }
});

test("a failed delivery is retried under the same id, across a restart, and follows no redirect", async () => {
  const { team, receiver, laptop, deliver } = await start("generic");
  await laptop.asked();
  receiver.status = 307;
  await deliver();
  expect(await team.owner.visit("/settings/integrations")).toContain("1 delivery not accepted yet");
  await team.restart();
  receiver.status = 204;
  for (team.skew = DAY; team.skew < 3 * DAY; team.skew += DAY) await deliver();
  expect(receiver.got).toHaveLength(2);
  expect(receiver.got[1].headers["webhook-id"]).toBe(receiver.got[0].headers["webhook-id"]);
});

test("a delivery is given up after eight attempts, and its address is never shown or logged", async () => {
  const { team, receiver, laptop, deliver } = await start("generic");
  await laptop.asked();
  receiver.status = 500;
  for (; team.skew < 10 * DAY; team.skew += DAY) await deliver();
  expect([receiver.got.length, (await team.actions()).at(-1)]).toEqual([8, "webhook.abandoned"]);
  const seen = [
    team.logs,
    await team.owner.visit("/audit/export.json"),
    await team.owner.visit("/settings/integrations"),
  ];
  expect(seen.join()).not.toContain("private-path");
});

test("a name cannot mention or link in Slack", async () => {
  const { receiver, laptop, deliver } = await start("slack", "<!channel>&co");
  await laptop.asked();
  await deliver();
  expect(JSON.parse(receiver.got[0].body)).toEqual({
    text: expect.stringMatching(/^&lt;!channel&gt;&amp;co: owner asks for [^<>]*\/me$/),
    mrkdwn: false,
  });
});
