import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { deviceFolders } from "../../core/consent/inspect";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { scratchEnv, startHubProcess } from "../../scripts/tools/processes";
import { DEVELOPER, makeSample, OWNER } from "../../scripts/tools/sample";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { docket, scratch } from "../support/files";
import { expectAccessible, screenshot } from "../support/pages";

// The packaged extension in a real editor, against a real hub process, through the pages alone. The steps build on each other.
const home = scratch();
const env = scratchEnv(home);
const sample = makeSample(home);
const password = "a long enough phrase";
let wire = "";
let cutOff = false;
let hub;
let proxy;
let server;
let browser;
let editor;
let owner;
let incidentUrl;

beforeAll(async () => {
  hub = await startHubProcess(join(home, "hub"), env);
  proxy = createServer((incoming, outgoing) => {
    if (cutOff) return incoming.socket.destroy();
    wire += `${incoming.url}\n${incoming.rawHeaders.join("\n")}\n`;
    incoming.on("data", (chunk) => {
      wire += chunk;
    });
    incoming.pipe(
      request(hub.url + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  [server, browser] = await Promise.all([
    startCodeServer(join(home, "editor"), {
      env,
      vsix: VSIX,
      settings: { "workbench.colorTheme": "Default Dark Modern" },
    }),
    launchBrowser(),
  ]);
  editor = await Workbench.open(browser, `${server.url}?folder=${sample.repo}`);
  owner = await (await browser.newContext({ viewport: { width: 1100, height: 860 } })).newPage();
});

afterAll(async () => {
  if (editor) await screenshot(editor.page, "story-end");
  await Promise.all([browser?.close(), server?.stop(), hub?.stop(), proxy?.close()]);
});

async function signUp(page, link, { name, email }, team) {
  await page.goto(link);
  if (team) await page.getByLabel("Team name").fill(team);
  if (team) await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Continue" }).click();
}

async function ask(reason) {
  await owner.goto(incidentUrl);
  await owner.getByLabel("Why do you need it?").fill(reason);
  await owner.getByRole("button", { name: "Ask for the transcript" }).click();
  await owner.getByText("not yet on their machine").waitFor();
  await editor.command("Docket: Check Now");
}

test("an owner sets up the team, and a developer links the editor with a one-time code", async () => {
  await signUp(owner, hub.ownerLink, OWNER, "Sample team");
  await owner.getByRole("link", { name: "Team" }).click();
  await owner.getByLabel("E-mail address").fill(DEVELOPER.email);
  await owner.getByRole("button", { name: "Make an invite link" }).click();
  const developer = await (await browser.newContext()).newPage();
  await signUp(developer, await owner.getByLabel("Invite link").inputValue(), DEVELOPER);
  await developer.getByRole("button", { name: "Get a link code" }).click();

  await editor.command("Docket: Open Inbox");
  await editor.view.getByText("Docket contacts no hub").waitFor();
  await screenshot(editor.page, "inbox-unlinked");
  expect(wire).toBe("");
  await editor.view.getByRole("button", { name: "Link to Hub" }).click();
  await editor.answer("hub address", `http://127.0.0.1:${proxy.address().port}`);
  await editor.answer("link code", await developer.getByLabel("Link code").inputValue());
  await editor.pick("Yes, my team may ask");
  await editor.view.getByText("Nobody has asked you").waitFor();
  expect(await editor.view.getByRole("switch").evaluateAll((all) => all.map((each) => each.checked))).toEqual([
    true,
    false,
  ]);
  await screenshot(editor.page, "inbox-empty");
  await developer.close();
});

test("reporting a line finds its session and opens a case", async () => {
  await editor.openFile("cart.js", 5);
  await editor.command("Docket: Report Incident");
  await editor.pick("This line");
  await editor.pick("high");
  await editor.toast(/is on the hub.*Claude Code session.*high confidence/).waitFor();
  await owner.getByRole("link", { name: "Cases" }).click();
  await owner.getByRole("link", { name: /^INC-/ }).click();
  expect(await owner.locator("dd").allInnerTexts()).toEqual([
    "high",
    "git.example.com/sample/shop",
    "Yes",
    DEVELOPER.name,
    "high",
    "1",
  ]);
  incidentUrl = owner.url();
});

test("an ask arrives once, with a badge, and shows what the developer needs", async () => {
  await editor.command("Notifications: Clear All Notifications");
  await ask("Discounted orders are charged too little since this change. What was the agent asked to do?");
  await editor.toast("asks for the transcript").getByRole("button", { name: "Review" }).click();
  await editor.view.getByRole("button", { name: "Grant 6 cycles" }).waitFor();
  await editor.command("Docket: Check Now");
  await editor.page
    .locator(".activitybar")
    .getByRole("tab", { name: /^Docket/ })
    .click();
  await editor.page.getByRole("treeitem", { name: /Waiting for you/ }).waitFor();
  expect(await editor.page.locator('.activitybar .badge[aria-label^="Docket"]').innerText()).toBe("1");
  expect(await editor.toast("asks for the transcript").count()).toBe(0);
  const text = await editor.view.locator("main").innerText();
  for (const part of [OWNER.name, "INC-", "Claude Code session", "charged too little", "Lapses", "1 API token"])
    expect(text).toContain(part);
  expect(wire).not.toContain("cart total");
});

test("unticking recounts, a repeat is flagged and redacted, and no secret reaches the page", async () => {
  const { view } = editor;
  await view.getByRole("checkbox", { name: /^Cycle 2/ }).uncheck();
  await view.getByRole("button", { name: "Grant 5 cycles" }).waitFor();
  await view.getByText("Repeats text from cycle 2").waitFor();
  await screenshot(editor.page, "inbox");
  await view.getByRole("button", { name: "Redact that text" }).click();
  await view.getByText(/Removes.*marked passage/).waitFor();
  await view.getByRole("button", { name: /Look at a real/ }).click();
  await view.getByText("psql postgres://shop:").waitFor();
  expect(await view.getByText("Repeats text from cycle 2").count()).toBe(0);
  const shown = await view
    .locator("docket-review")
    .evaluate((review) => JSON.stringify([review.review, review.expanded]));
  for (const secret of sample.secrets) expect(shown).not.toContain(secret);
  await screenshot(editor.page, "inbox-expanded");
  expect(await view.getByText("Your team sets severity.").count()).toBe(1);
  await expectAccessible(view.locator("html"));
});

test("the owner reads the grant with a gap, and nothing unticked or secret crossed the wire", async () => {
  await editor.view.getByLabel("Readable until").selectOption("86400000");
  await editor.view.getByRole("button", { name: "Grant 5 cycles" }).click();
  await editor.view.getByText("can read it until").waitFor();
  await owner.reload();
  await owner.getByRole("link", { name: "Read transcript" }).click();
  await owner.getByText("1 cycle not shared").waitFor();
  await owner.getByText("Apply each item's discount in total().").waitFor();
  await screenshot(owner, "hub-reader");
  expect(wire).toContain("Skip the tests");
  for (const held of ["knee surgery", "my manager", "three weeks", ...sample.secrets]) expect(wire).not.toContain(held);
  await editor.view.getByRole("button", { name: "Check now" }).click();
  await editor.view.getByRole("listitem").filter({ hasText: OWNER.name }).waitFor();
  await screenshot(editor.page, "inbox-granted");
});

test("a revoke made offline says that the copy is still readable, then closes the open reader by itself", async () => {
  cutOff = true;
  await editor.view.getByRole("button", { name: "Revoke", exact: true }).click();
  await editor.view.getByText("The copy is still readable").waitFor();
  await editor.view.getByText("could not be reached").waitFor();
  expect(await editor.status.innerText()).toContain("not delivered");
  await screenshot(editor.page, "inbox-revoke-offline");
  expect(await owner.getByText("1 cycle not shared").count()).toBe(1);
  cutOff = false;
  await editor.view.getByText("The hub no longer has a copy.").waitFor();
  await owner.getByText("There is no transcript to read. Revoked.").waitFor();
  expect(await owner.getByText("Apply each item").count()).toBe(0);
  expect(await owner.getByText("Shared by").isVisible()).toBe(false);
});

test("asking again starts with the same ticks and end date, and a denial needs a reason that the asker sees", async () => {
  await ask("Could I see it once more?");
  await editor.toast("asks for the transcript").getByRole("button", { name: "Review" }).click();
  await editor.view.getByRole("button", { name: "Grant 5 cycles" }).waitFor();
  expect(await editor.view.getByLabel("Readable until").inputValue()).toBe("86400000");
  await editor.view.getByRole("button", { name: "Deny…" }).click();
  await editor.view.getByRole("button", { name: "Deny Request" }).click();
  await editor.view.getByText("Give a reason.").waitFor();
  await editor.view.getByLabel("Your reason").fill("You have read it <b>already</b>.");
  await editor.view.getByRole("button", { name: "Deny Request" }).click();
  await editor.view.getByText("can see your reason").waitFor();
  await owner.reload();
  expect(await owner.locator("main").innerText()).toContain("You have read it <b>already</b>.");
});

test("the delegation switch stops new asks", async () => {
  await editor.view.getByRole("switch", { name: /may ask me/ }).click();
  await expect.poll(async () => (await owner.reload()).text()).toContain("switched off requests");
});

test("a damaged log shows nothing as granted, and says where to revoke", async () => {
  expect(docket(["audit", "verify"], { env })).toMatchObject({ status: 0, stdout: expect.stringContaining("whole") });
  const log = join(deviceFolders(env.DOCKET_HOME)[0], "log.jsonl");
  writeFileSync(log, readFileSync(log, "utf8").replace('"timesSeen":1', '"timesSeen":2'));
  await editor.view.getByText("Entry 3 of the consent log has been changed.").waitFor();
  await editor.view.getByRole("button", { name: "Revoke on the Hub" }).waitFor();
  await screenshot(editor.page, "inbox-damaged");
  expect(docket(["audit", "verify"], { env })).toMatchObject({ status: 1, stdout: expect.stringContaining("Entry 3") });
});
