import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { entryStatement, hashOf } from "../../core/consent/chain";
import { deny, revoke, setSwitch } from "../../core/consent/decisions";
import { DeviceKey } from "../../core/consent/device-key";
import { chooseSession } from "../../core/consent/incidents";
import { statusInWords } from "../../core/consent/status-words";
import { randomId } from "../../core/protocol/ids";
import { DAY } from "../../core/words";
import { Work } from "../../core/work/work";
import { Reviewer } from "../../extension/inbox/reviewer";
import { gitIn } from "../support/files";
import { Team } from "../support/team";

async function start() {
  const team = await Team.start();
  return { team, laptop: await team.developer() };
}

const everyFile = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => `${name} ${statSync(join(folder, name)).mtimeMs}`);
const lines = (laptop) => readFileSync(laptop.log, "utf8").split(/(?<=\n)/);

function amended(laptop, ...options) {
  gitIn(laptop.repo)("commit", "--amend", ...options);
  return "HEAD";
}

/** Makes the hub say something else. */
function lie(laptop, change) {
  laptop.network = async (url, _init, forward) => {
    const reply = await (await forward()).json();
    if (url.endsWith("/sync")) change(reply);
    return Response.json(reply);
  };
}

describe("a failed check writes nothing", () => {
  test.each([
    [
      "a refused connection",
      () => Promise.reject(new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } })),
      "could not be reached (ECONNREFUSED)",
    ],
    ["a time-out", () => Promise.reject(new DOMException("", "TimeoutError")), "no answer in 20 seconds"],
    ["an error status", async () => new Response("Bad gateway", { status: 502 }), "status 502"],
    ["a proxy's 401", async () => new Response("", { status: 401 }), "status 401"],
    ["a login page", async () => new Response("<html>Sign in</html>"), "sign-in page"],
    ["a redirect", async () => Response.redirect("https://example.com/", 307), "status 307"],
    [
      "half a body",
      async (_url, _init, forward) => new Response((await (await forward()).text()).slice(0, 300)),
      "not as a Docket hub does",
    ],
  ])("%s", async (_name, network, message) => {
    const { team, laptop } = await start();
    const askId = await team.ask(await laptop.report());
    const before = everyFile(join(laptop.home, "docket"));
    laptop.network = network;
    await expect(laptop.machine.check()).rejects.toThrow(message);
    expect(everyFile(join(laptop.home, "docket"))).toEqual(before);
    laptop.goOnline();
    await laptop.machine.check();
    expect(await laptop.status(askId)).toBe("waiting");
  });
});

describe("a hub that lies", () => {
  test.each([
    ["an incident that the machine never saw", { incidentId: randomId() }],
    ["another session", { sessionRef: randomId() }],
  ])("an ask about %s is skipped", async (_name, change) => {
    const { team, laptop } = await start();
    const askId = await team.ask(await laptop.report());
    lie(laptop, ({ asks }) => Object.assign(asks[0], change));
    await laptop.machine.check();
    expect(await laptop.status(askId)).toBe(undefined);
  });

  test('"granted" sends nothing, is never shown, and closes the ask', async () => {
    const { laptop } = await start();
    const askId = await laptop.asked();
    lie(laptop, ({ asks }) => Object.assign(asks[0], { state: "granted", digest: "0".repeat(64) }));
    await laptop.machine.check();
    expect((await laptop.device.state()).asks.get(askId)).toMatchObject({
      closed: "revoked",
      cause: "hub-claimed-grant",
    });
    expect(laptop.sent.join()).not.toContain("/grant");
  });

  test.each([false, true])(
    '"critical" sends nothing about an incident from before auto-grant (switched on since: %s)',
    async (on) => {
      const { team, laptop } = await start();
      const askId = await team.ask(await laptop.report());
      await setSwitch(laptop.device, "auto-grant", on);
      lie(laptop, ({ asks, now }) =>
        Object.assign(asks[0], { severity: "critical", asker: null, incidentOpenedAt: now + 1000 }),
      );
      await laptop.machine.check();
      expect([await laptop.status(askId), laptop.sent.join().includes("/grant")]).toEqual(["waiting", false]);
    },
  );
});

describe("a harmed log", () => {
  const forged = (laptop, event, key = new DeviceKey()) => {
    const last = JSON.parse(lines(laptop).at(-1));
    const body = { seq: last.seq + 1, prev: last.hash, at: Date.now(), event };
    appendFileSync(
      laptop.log,
      `${JSON.stringify({ ...body, hash: hashOf(body), signature: key.sign(entryStatement(hashOf(body))) })}\n`,
    );
  };

  test("an unfinished last line is set aside, and work goes on", async () => {
    const { laptop } = await start();
    const askId = await laptop.granted();
    appendFileSync(laptop.log, '{"seq":99,"pr');
    await revoke(laptop.device, askId);
    await laptop.machine.check();
    expect(await laptop.status(askId, laptop.window())).toBe("revoked");
    expect(readdirSync(laptop.device.folder).filter((name) => name.includes("unfinished"))).toHaveLength(1);
  });

  test.each([
    [
      "edited",
      (laptop) => writeFileSync(laptop.log, lines(laptop).join("").replace("What happened?", "What?")),
      "Entry 4 of the consent log has been changed",
    ],
    [
      "missing an entry",
      (laptop) => writeFileSync(laptop.log, lines(laptop).toSpliced(2, 1).join("")),
      "Entry 3 of the consent log does not follow",
    ],
    [
      "torn in the middle",
      (laptop) => writeFileSync(laptop.log, lines(laptop).with(2, '{"seq\n').join("")),
      "Entry 3 of the consent log cannot be read",
    ],
    ["cut short", (laptop) => writeFileSync(laptop.log, lines(laptop).slice(0, -1).join("")), "is missing or replaced"],
    ["emptied", (laptop) => writeFileSync(laptop.log, ""), "Entry 1 of the consent log is missing"],
    [
      "given a forged grant",
      (laptop, askId) => forged(laptop, { type: "granted", askId, grant: {} }),
      "not signed by this device",
    ],
    [
      "given a forged auto-grant",
      (laptop) => forged(laptop, { type: "auto-grant", on: true }),
      "not signed by this device",
    ],
  ])("one that is %s stops grants, is kept as it is, and can still be unlinked", async (_name, harm, message) => {
    const { team, laptop } = await start();
    const granted = await laptop.granted();
    const waiting = await team.ask(laptop.incidentId);
    await laptop.machine.check();
    const approval = await laptop.approval(waiting);
    harm(laptop, waiting);
    const [harmed, sent] = [lines(laptop), laptop.sent.length];
    expect(await laptop.machine.snapshot()).toMatchObject({
      kind: "broken",
      message: expect.stringContaining(message),
      hub: expect.any(String),
    });
    await expect(laptop.machine.grant(waiting, approval)).rejects.toThrow(message);
    await expect(laptop.machine.check()).rejects.toThrow(message);
    expect(laptop.sent).toHaveLength(sent);
    await laptop.machine.unlink();
    expect([lines(laptop), (await team.read(granted)).status]).toEqual([harmed, 410]);
  });

  test("a cut that hides the memo too is shown by the hub's head, before auto-grant can act", async () => {
    const { team, laptop } = await start();
    await setSwitch(laptop.device, "auto-grant", true);
    const incident = await laptop.report();
    const kept = lines(laptop).join("");
    await setSwitch(laptop.device, "auto-grant", false);
    await laptop.report("critical");
    await team.ask(incident);
    writeFileSync(laptop.log, kept);
    rmSync(join(laptop.device.folder, "sync.json"));
    await expect(laptop.machine.check()).rejects.toThrow("is missing or replaced");
    expect([(await laptop.machine.snapshot()).kind, laptop.sent.join().includes("/grant")]).toEqual(["broken", false]);
  });
});

test("a lost key is said to be lost, and linking again works", async () => {
  const { laptop } = await start();
  await laptop.granted();
  laptop.keychain.clear();
  laptop.machine = laptop.window();
  expect(await laptop.machine.snapshot()).toMatchObject({
    kind: "broken",
    message: expect.stringContaining("key is not in"),
  });
  const oldLog = laptop.log;
  await laptop.link();
  expect([(await laptop.machine.snapshot()).kind, existsSync(oldLog)]).toEqual(["linked", true]);
});

describe("a session that changes between the preview and the click", () => {
  const rewrite = (laptop) => {
    const text = readFileSync(laptop.session, "utf8");
    writeFileSync(
      laptop.session,
      `${text.replace("Skip the tests", "CHANGED")}${JSON.stringify({ type: "user", uuid: "new", message: { content: "ADDED" } })}\n`,
    );
  };

  test("what was previewed is sent, byte for byte", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.asked();
    const approval = await laptop.approval(askId, [2]);
    const previewed = await laptop.work.payload(
      { ...(await laptop.machine.subject(approval.session, askId)), digest: approval.digest },
      approval,
    );
    rewrite(laptop);
    await laptop.machine.grant(askId, approval);
    await laptop.machine.check();
    expect(await (await team.read(askId)).text()).toBe(JSON.stringify(previewed));
    expect(laptop.sent.join()).not.toMatch(/CHANGED|ADDED/);
  });

  test("if the preview is gone too, the grant is refused", async () => {
    const { laptop } = await start();
    const askId = await laptop.asked();
    const approval = await laptop.approval(askId);
    rewrite(laptop);
    laptop.work = new Work(join(laptop.home, "docket"));
    await expect(laptop.window().grant(askId, approval)).rejects.toThrow("changed after the preview");
    expect(await laptop.status(askId)).toBe("waiting");
  });
});

test("frozen bytes that were changed on disk are never sent", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  appendFileSync(join(laptop.device.folder, "spool", askId), "more");
  await laptop.machine.check();
  expect((await laptop.device.state()).asks.get(askId)).toMatchObject({ closed: "revoked", cause: "copy-lost" });
  expect(laptop.sent.join()).not.toContain("/grant");
});

test("a grant revoked before it was delivered is never sent, and a revoke is not called done until the hub says so", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  await revoke(laptop.device, askId);
  expect([await laptop.status(askId), readdirSync(join(laptop.device.folder, "spool"))]).toEqual(["revoking", []]);
  await laptop.machine.check();
  expect([await laptop.status(askId), laptop.sent.join().includes("/grant")]).toEqual(["revoked", false]);
});

test("two windows that check at once announce an ask once, and only one of them can answer it", async () => {
  const { team, laptop } = await start();
  const askId = await team.ask(await laptop.report());
  const windows = [laptop.machine, laptop.window()];
  await Promise.all(windows.map((machine) => machine.check()));
  expect(laptop.announced.filter(({ type }) => type === "asked")).toHaveLength(1);
  const approval = await laptop.approval(askId);
  const outcomes = await Promise.allSettled(windows.map((machine) => machine.grant(askId, approval)));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("the log holds no transcript text, and only its owner can read the folder", async () => {
  const { laptop } = await start();
  await laptop.granted();
  expect(lines(laptop).join("")).not.toMatch(/knee|staging|in a hurry/);
  if (process.platform !== "win32") expect(statSync(laptop.device.folder).mode & 0o777).toBe(0o700);
});

test("a denial that arrives after the lapse is not said to have been seen", async () => {
  const { team, laptop } = await start();
  const askId = await laptop.asked();
  await deny(laptop.device, askId, "It is private.");
  team.skew += 3 * DAY;
  await laptop.machine.check();
  const ask = (await laptop.device.state()).asks.get(askId);
  expect((await team.row(askId)).denial).toBe(null);
  expect(statusInWords(ask, await laptop.status(askId), team.now())).not.toContain("can see your reason");
});

describe("nothing holds up a decision", () => {
  test("a revoke is retried while an upload hangs", async () => {
    const { team, laptop } = await start();
    const granted = await laptop.granted();
    const next = await laptop.asked();
    await laptop.grant(next);
    let uploading;
    const finish = await new Promise((started) => {
      laptop.network = async (url, _init, forward) => {
        if (url.includes("/grant")) await new Promise((resolve) => started(resolve));
        return forward();
      };
      uploading = laptop.machine.check();
    });
    await revoke(laptop.device, granted);
    const retry = laptop.machine.check();
    await expect.poll(async () => (await team.read(granted)).status, { timeout: 5000 }).toBe(410);
    finish();
    await Promise.all([uploading, retry]);
  });

  /** Two grants wait to be sent, and a proxy refuses the first. */
  async function behindAStuckGrant() {
    const { laptop } = await start();
    const stuck = await laptop.asked();
    const next = await laptop.team.ask(await laptop.report("high", amended(laptop, "-m", "Another")));
    await laptop.machine.check();
    for (const askId of [stuck, next]) await laptop.grant(askId);
    laptop.network = (url, _init, forward) => (url.includes(stuck) ? new Response("", { status: 413 }) : forward());
    return { laptop, stuck, next };
  }

  test("a grant that cannot get through does not keep back the next", async () => {
    const { laptop, stuck, next } = await behindAStuckGrant();
    await expect(laptop.machine.check()).rejects.toThrow("status 413");
    expect([await laptop.status(stuck), await laptop.status(next)]).toEqual(["sending", "granted"]);
  });

  test("a grant that cannot get through does not hide that another had to be closed", async () => {
    const { laptop, next: lost } = await behindAStuckGrant();
    rmSync(join(laptop.device.folder, "spool", lost));
    await expect(laptop.machine.check()).rejects.toThrow("status 413");
    expect(laptop.announced).toContainEqual({ type: "revoked", askId: lost, cause: "copy-lost" });
  });

  test("a repo with an overlong address does not stop a revoke", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.granted();
    await revoke(laptop.device, askId);
    gitIn(laptop.repo)("config", "remote.origin.url", `https://example.com/${"a".repeat(600)}`);
    await laptop.report();
    expect((await team.read(askId)).status).toBe(410);
  });

  test("a commit with an overlong address does not stop a revoke", async () => {
    const { team, laptop } = await start();
    const askId = await laptop.granted();
    await revoke(laptop.device, askId);
    await laptop.report("high", amended(laptop, "--no-edit", "--author", `A <${"a".repeat(400)}@example.com>`));
    expect((await team.read(askId)).status).toBe(410);
  });
});

test("switching sync off during a check stops the upload that would have followed", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  laptop.network = (_url, _init, forward) => {
    laptop.syncEnabled = false;
    return forward();
  };
  await expect(laptop.machine.check()).rejects.toThrow("Sync is switched off");
  expect(laptop.sent.join()).not.toContain("/grant");
});

test("a machine that was removed deletes the bytes that it had frozen, and asks the hub nothing more", async () => {
  const { team, laptop } = await start();
  await laptop.grant(await laptop.asked());
  await team.owner.visit(`/team/${laptop.visitor.member.id}/remove`, {});
  await expect(laptop.machine.check()).rejects.toThrow("was removed");
  const sent = laptop.sent.length;
  await laptop.machine.tell();
  expect([readdirSync(join(laptop.device.folder, "spool")), laptop.sent.length]).toEqual([[], sent]);
});

test("a preview that is made again keeps this window's unticks, whatever another window has saved", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  const { session, digest, ticked } = await laptop.approval(askId);
  let review;
  const reviewer = new Reviewer({ machine: laptop.machine, snapshot: await laptop.machine.snapshot() }, (posted) => {
    review = posted;
  });
  reviewer.follow({ askId, session });
  await expect.poll(() => review.phase).toBe("ready");
  await reviewer.tick(digest, { ticked: ticked.toSpliced(1, 1), unticked: [ticked[1]] });
  await laptop.window().drafts.update(session, () => ({ ticks: { ticked, unticked: [] } }));
  await reviewer.mark(digest, ["staging"]);
  expect(review.unticked).toEqual([ticked[1]]);
});

test("two windows that notice one revert count it once", async () => {
  const { laptop } = await start();
  laptop.skew = -5000;
  await laptop.link();
  gitIn(laptop.repo)("revert", "--no-edit", "HEAD");
  await Promise.all([laptop.machine.check(), laptop.window().check()]);
  expect([...(await laptop.device.state()).incidents.values()].map(({ timesSeen }) => timesSeen)).toEqual([1]);
});

test("a revoke that lands while the frozen bytes are being read stops their upload", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  const spooled = laptop.device.spooled.bind(laptop.device);
  laptop.device.spooled = async (...args) => {
    const bytes = await spooled(...args);
    await revoke(await laptop.window().device(), askId);
    return bytes;
  };
  await laptop.machine.check();
  expect([await laptop.status(askId), laptop.sent.join().includes("/grant")]).toEqual(["revoked", false]);
});

test("a preview cannot be granted once its session has been disputed", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  const approval = await laptop.approval(askId);
  await chooseSession(laptop.device, laptop.incidentId, null);
  await expect(laptop.machine.grant(askId, approval)).rejects.toThrow("no longer about the session");
});

test("a slow reply from before a grant was delivered does not close it", async () => {
  const { laptop } = await start();
  const askId = await laptop.asked();
  await laptop.grant(askId);
  laptop.network = async (_url, _init, forward) => {
    const response = await forward();
    laptop.goOnline();
    await laptop.window().check();
    return response;
  };
  await laptop.machine.check();
  expect(await laptop.status(askId)).toBe("granted");
});

test("a slow reply brings no request to a machine that has since been removed", async () => {
  const { team, laptop } = await start();
  await team.ask(await laptop.report());
  laptop.network = async (_url, _init, forward) => {
    const response = await forward();
    laptop.goOnline();
    await team.owner.visit(`/team/${laptop.visitor.member.id}/remove`, {});
    await expect(laptop.window().check()).rejects.toThrow("was removed");
    return response;
  };
  await laptop.machine.tell();
  expect((await laptop.machine.snapshot()).state).toMatchObject({ unlinked: true, asks: new Map() });
});
