import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { scratchEnv } from "../../scripts/tools/processes";
import { makeSample } from "../../scripts/tools/sample";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { scratch, write, writeSession } from "../support/files";
import { expectAccessible, screenshot } from "../support/pages";

const home = scratch();
const sample = makeSample(home);
const long = writeSession(
  home,
  "/work/long",
  Array.from({ length: 300 }, (_, at) => ({
    prompt: `Step ${at + 1}${at === 249 ? " about Heron <img src=x>" : ""}`,
    reply: `Reply ${at + 1}`,
  })),
);
const doomed = writeSession(home, "/work/doomed", [{ prompt: "One", reply: "Yes" }]);
appendFileSync(doomed.file, '{"type":"us\n');
let server;
let browser;
let editor;

beforeAll(async () => {
  [server, browser] = await Promise.all([
    startCodeServer(join(home, "editor"), { env: scratchEnv(home), vsix: VSIX }),
    launchBrowser(),
  ]);
  editor = await openWindow();
});

afterAll(async () => {
  if (editor) await screenshot(editor.page, "inbox-end");
  await Promise.all([browser?.close(), server?.stop()]);
});

const shows = (text) => editor.view.getByText(text).first().waitFor();
const button = (name) => editor.view.getByRole("button", { name });
const openWindow = () => Workbench.open(browser, `${server.url}?folder=${sample.repo}`);

/** Takes nothing for granted about the side bar: the editor saves and restores its layout when it likes. */
async function openSession(folder, { file }) {
  await editor.command("Docket: Focus on Sessions View");
  const row = editor.page.getByRole("treeitem", { name: folder });
  if ((await row.getAttribute("aria-expanded")) === "false") await row.click();
  await editor.page.getByRole("treeitem", { name: file }).click();
}

test("Try It needs no hub, and is accessible in every theme and at 400 px", async () => {
  await editor.command("Docket: Try It");
  await shows("This is practice");
  await editor.view.getByRole("checkbox", { name: /^Cycle 2/ }).uncheck();
  await editor.view.getByText(/Claude Code session/).click();
  await shows("cycle 4 wrote the faulty line");
  for (const [theme, name] of [
    ["Dark Modern", "dark"],
    ["Dark High Contrast", "high-contrast"],
    ["Light Modern", "light"],
  ]) {
    await editor.theme(theme);
    await editor.view.locator(`body.vscode-${name}`).waitFor();
    await screenshot(editor.page, `inbox-${name}`);
    await expectAccessible(editor.view.locator("html"));
  }
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.page.setViewportSize({ width: 448, height: 1100 });
  await expect
    .poll(() => editor.view.locator("html").evaluate((root) => [innerWidth <= 400, root.scrollWidth <= innerWidth]))
    .toEqual([true, true]);
  await screenshot(editor.page, "inbox-narrow");
  await editor.page.setViewportSize({ width: 1280, height: 860 });
});

test("the cycles that wrote the lines are one click, the reader's view has gaps, and the end date can be shortened", async () => {
  await button("Only these").click();
  await button("View as the reader will").click();
  await shows("3 cycles not shared");
  await screenshot(editor.page, "inbox-as-reader");
  await editor.view.getByLabel("Readable until").selectOption("3600000");
  await button("Grant 1 cycle").click();
  const until = await editor.view.getByText("can read it until").innerText();
  expect(Math.abs(Date.parse(`${/until (.*)\./.exec(until)[1]} UTC`) - Date.now() - 3_600_000)).toBeLessThan(180_000);
  await shows("4, with 5 cycles held back");
  await button(/^Revoke$/).click();
  await shows("The hub no longer has a copy.");
  await editor.command("View: Close All Editors");
});

test("redacting keeps the end date, the filter and a half-written denial", async () => {
  const { view } = editor;
  await editor.command("Docket: Try It");
  await view.getByRole("checkbox", { name: /^Cycle 2/ }).uncheck();
  await view.getByLabel("Readable until").selectOption("3600000");
  await button("Redact that text").first().click();
  await button(/^Undo my/).waitFor();
  expect(await view.getByLabel("Readable until").inputValue()).toBe("3600000");
  await view.getByLabel("Show").selectOption("culprits");
  await button("Deny…").click();
  await view.getByLabel("Your reason").fill("It is private");
  await button(/^Undo my/).click();
  await button(/^Undo my/).waitFor({ state: "detached" });
  await shows("1 of 6 shown");
  expect(await view.getByLabel("Show").inputValue()).toBe("culprits");
  expect(await button(/^Grant/).count()).toBe(0);
  expect(await view.getByLabel("Your reason").inputValue()).toBe("It is private");
  await editor.command("View: Close All Editors");
});

test("a line names its session and cycle, and leads to its preview", async () => {
  await editor.openFile("cart.js", 5);
  await editor.command("Docket: Which Session Wrote This?");
  await editor.pick("high confidence, cycle 4");
  await shows("6 of 6 cycles");
});

test("300 cycles can be answered by keyboard, by range, by search and by filter", async () => {
  const { page, view } = editor;
  await openSession("/work/long", long);
  await shows("300 of 300 cycles");
  await view.getByRole("checkbox", { name: /^Cycle 1:/ }).focus();
  for (const key of ["Space", "Shift+ArrowDown", "Shift+ArrowDown"]) await page.keyboard.press(key);
  await shows("297 of 300 cycles");
  await page.keyboard.press("End");
  await view.locator("#tick-300:focus").waitFor();
  await page.keyboard.press("ArrowRight");
  await shows("Reply 300");
  await view.getByRole("checkbox", { name: /^Cycle 299:/ }).click();
  await view.getByRole("checkbox", { name: /^Cycle 295:/ }).click({ modifiers: ["Shift"] });
  await shows("292 of 300 cycles");
  await screenshot(page, "inbox-long");
  await expectAccessible(view.locator("html"));
  await view.getByLabel("Search cycles").fill("heron");
  await shows("1 of 300 shown");
  await button(/about Heron <img src=x>/).click();
  await view.locator("docket-cycle .prompt").evaluate((prompt) => {
    const text = [...prompt.childNodes].find((node) => node.data?.includes("Heron"));
    getSelection().setBaseAndExtent(text, text.data.indexOf("Heron"), text, text.data.indexOf("Heron") + 5);
  });
  await button("Redact selected text everywhere").click();
  await shows("No cycle matches.");
  await view.getByLabel("Search cycles").fill("");
  await view.getByLabel("Show").selectOption("redactions");
  await button(/about \[REDACTED:marked\]/).waitFor();
  await button("Untick shown").click();
  await shows("291 of 300 cycles");
});

test("ticks and redactions survive closing the editor", async () => {
  await editor.command("View: Close All Editors");
  await editor.page.close();
  editor = await openWindow();
  await openSession("/work/long", long);
  await shows("291 of 300 cycles");
  await button("Undo my 1 redaction").waitFor();
});

test("after a redaction, the list is back at its cycle", async () => {
  const { page, view } = editor;
  await view.getByRole("checkbox", { name: /^Cycle 1:/ }).focus();
  await page.keyboard.press("End");
  await view.locator("#tick-300:focus").waitFor();
  await page.keyboard.press("ArrowRight");
  await view.locator("docket-cycle .prompt").evaluate((prompt) => getSelection().selectAllChildren(prompt));
  await button("Redact selected text everywhere").click();
  await button("Undo my 2 redactions").waitFor();
  await view.locator("#tick-300:focus").waitFor();
  await screenshot(page, "inbox-after-redaction");
});

test("a damaged session starts unticked where it is damaged, and an unreadable one says why", async () => {
  await openSession("/work/doomed", doomed);
  await shows("damaged at line 3");
  await shows("1 of 2 cycles");
  await screenshot(editor.page, "inbox-damaged-session");
  await editor.command("View: Close All Editors");
  write(doomed.file, "");
  await openSession("/work/doomed", doomed);
  await shows("holds no prompt");
  await screenshot(editor.page, "inbox-failed");
});
