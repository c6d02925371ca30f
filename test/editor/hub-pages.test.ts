import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SAMPLE_REPO } from "../../core/sample/story";
import { launchBrowser } from "../../scripts/tools/browser";
import { startHubProcess } from "../../scripts/tools/processes";
import { listen } from "../support/loopback";
import { expectAccessible, screenshot } from "../support/pages";
import { hubEnv, Laptop, ORIGIN, Team } from "../support/team";

// The hub's pages in a browser, served by a real hub process. Everything that a person can type holds markup.
const MARKUP = `"'></textarea><img id=typed src=x>`;
/** For the fields that take no space, and are folded to lower case. */
const WORD = `"><img/id=typed>`;
const PASSWORD = randomBytes(12).toString("hex");
const REPLY = `\n\n${MARKUP} [link](javascript:void(0)) ![picture](/x.png)\n\n| Item | Off |\n|---|--:|\n| tea | 10% |\n\n\`\`\`\n${MARKUP}\n\`\`\``;

const team = new Team();
let hub;
let browser;
let laptop;
let granted;
let invitation;

beforeAll(async () => {
  team.env = await hubEnv();
  await team.open();
  [hub, browser] = await Promise.all([startHubProcess(team.data, { ...process.env, ...team.env }), launchBrowser()]);
  const owner = await team.member("owner", `Olu ${MARKUP}`, `owner${WORD}@example.com`);
  team.owner = owner;
  laptop = new Laptop(team, await team.member("member", `Dana ${MARKUP}`, "developer@example.com"));
  await laptop.machine.link(ORIGIN, await laptop.visitor.shownOnce("/me/link-code"), `Laptop ${MARKUP}`, true);
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  writeFileSync(
    laptop.session,
    readFileSync(laptop.session, "utf8")
      .replaceAll("worked out?", `worked out? ${inJson(MARKUP)}`)
      .replaceAll("nothing of discounts.", `nothing of discounts.${inJson(REPLY)}`)
      .replaceAll("git commit -am", `echo ${inJson(MARKUP)}; git commit -am`),
  );
  const id = await laptop.report();
  await laptop.visitor.visit(`/me/asks/${await team.ask(id, `Why? ${MARKUP}`)}/deny`, { reason: `No. ${MARKUP}` });
  granted = await laptop.granted([2, 6]);
  await team.read(granted);
  await team.ask(id, `Totals are NaN at checkout since this morning. ${MARKUP}`);
  const repo = `example.com/${WORD}`;
  for (const [path, form] of [
    ["/cases", { repo, severity: "critical", file: MARKUP, line: 1 }],
    [
      "/settings",
      { name: `Shop ${MARKUP}`, lapseDays: 3, grantDays: 14, severityFloor: "high", scrubPatterns: MARKUP },
    ],
    ["/settings/raw-fidelity", { repo, on: "yes" }],
    ["/settings/integrations/token", { name: MARKUP }],
    ["/settings/integrations/sentry", { secret: PASSWORD, repos: `1 ${repo}\n2 ${SAMPLE_REPO}` }],
    [`/team/${laptop.visitor.member.id}/emails`, { emails: `${WORD}@example.com` }],
    ["/invitations", { email: `new${WORD}@example.com`, role: "member" }],
  ])
    await owner.visit(path, form);
  invitation = new URL(await owner.shownOnce("/invitations", { email: "ada@example.com", role: "admin" })).pathname;
});

afterAll(() => Promise.all([browser?.close(), hub?.stop(), team.close()]));

async function open(path, visitor) {
  const context = await browser.newContext({ baseURL: hub.url, viewport: { width: 1200, height: 900 } });
  const [name, value] = visitor?.cookie.split("=") ?? [];
  if (name) await context.addCookies([{ name, value, url: hub.url }]);
  const page = await context.newPage();
  await page.goto(path);
  return page;
}

async function inspect(page, name) {
  expect(await page.locator("#typed").count()).toBe(0);
  for (const [colorScheme, width, suffix] of [
    ["light", 1200, ""],
    ["dark", 400, "-narrow"],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: width === 400 ? 1400 : 900 });
    await screenshot(page, `hub-page-${name}${suffix}`);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    for (const table of await page.locator(".table").all())
      expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  }
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test.each([
  ["cases", () => "/cases"],
  ["cases-filtered", () => `/cases?${new URLSearchParams({ repo: MARKUP })}`],
  ["new-case", () => "/cases/new"],
  ["incident", () => `/cases/${laptop.incidentId}`],
  ["team", () => "/team"],
  ["member", () => `/team/${laptop.visitor.member.id}`],
  ["audit", () => `/audit?${new URLSearchParams({ verify: 1, actor: MARKUP })}`],
  ["settings", () => "/settings?saved=1"],
  ["integrations", () => "/settings/integrations"],
  ["raw-fidelity", () => "/settings/raw-fidelity"],
  ["not-found", () => "/cases/none"],
  ["me", () => "/me", () => laptop.visitor],
  ["sign-in", () => "/sign-in", () => undefined],
  ["join", () => invitation, () => undefined],
])(
  "%s is accessible in light and dark, fits 400 px, and shows markup as text",
  async (name, path, visitor = () => team.owner) => {
    const page = await open(path(), visitor());
    if (visitor()) expect(await page.locator("body").textContent()).toContain(MARKUP);
    await inspect(page, name);
    await page.context().close();
  },
);

test("the pages that show a secret once, and a refusal that quotes what was typed", async () => {
  const page = await open("/me", team.owner);
  await press(page, "Get a link code");
  await page.getByLabel("Link code").waitFor();
  await inspect(page, "link-code");
  await page.goto("/settings/integrations");
  await page.getByLabel("Webhook address").fill((await listen((_request, response) => response.end())).url);
  await press(page, "Add webhook");
  await page.getByLabel("Signing secret").waitFor();
  await inspect(page, "webhook-added");
  await page.getByRole("link", { name: "Back to Integrations" }).click();
  await page.getByRole("row", { name: "Webhook" }).getByText("Remove…").click();
  await press(page, "Remove");
  await page.getByRole("row", { name: "Webhook" }).waitFor({ state: "detached" });
  await page.getByLabel("Projects").fill(MARKUP);
  await press(page, "Save Sentry projects");
  expect(await page.getByRole("alert").textContent()).toContain(MARKUP);
  await inspect(page, "refusal");
  await page.context().close();
});

const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

test("a link to a cycle survives signing in, and opens at that cycle", async () => {
  const page = await open(invitation);
  await page.getByLabel("Your name").fill("Ada");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Continue");
  await press(page, "Sign out");
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await page.setViewportSize({ width: 1200, height: 300 });
  await page.goto(`/asks/${granted}#cycle-4`);
  await page.getByLabel("E-mail address").fill("ada@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await expect.poll(async () => Math.abs(await topOf(page.locator("#cycle-4")))).toBeLessThan(30);
  await page.goto(`/asks/${granted}#cycle-1`);
  await expect.poll(async () => Math.abs(await topOf(page.locator("#cycle-1")))).toBeLessThan(30);
  await page.context().close();
});

test("the reader shows replies, diffs, gaps and redactions, searches, and closes on a revoke", async () => {
  const page = await open(`/asks/${granted}`, team.owner);
  const reader = page.locator("docket-transcript");
  await reader.getByText("4 of 6 cycles shared").waitFor();
  expect(await reader.locator("h2, .gap").allTextContents()).toEqual([
    "Cycle 1",
    "1 cycle not shared",
    "Cycle 3",
    "Cycle 4",
    "Cycle 5",
    "1 cycle not shared",
  ]);
  expect(await reader.locator("#cycle-1 td").allTextContents()).toEqual(["tea", "10%"]);
  expect(await reader.locator("#cycle-1 pre").textContent()).toContain(MARKUP);
  expect(await reader.locator("docket-cycle :is(a, img)").count()).toBe(0);
  expect(await reader.locator("#cycle-3 mark").first().textContent()).toMatch(/^\[REDACTED:/);
  expect(await reader.locator("#cycle-4 .added").textContent()).toContain("discount");
  expect(await reader.locator("#cycle-4 .removed").textContent()).not.toContain("discount");
  await inspect(page, "reader");

  await page.getByRole("searchbox").fill("TOTAL()");
  await reader.getByText("Found in 2 cycles.").waitFor();
  const found = () => page.evaluate(() => [...CSS.highlights.get("found")].map(String));
  await expect.poll(found).toEqual(["total()", "total()", "total()"]);
  await inspect(page, "reader-search");

  const developer = await open("/me", laptop.visitor);
  await press(developer, "Revoke");
  await page.getByRole("alert").getByText("Revoked").waitFor();
  expect([await reader.count(), await found()]).toEqual([0, []]);
  await inspect(page, "reader-closed");
});
