import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { scratchEnv } from "../../scripts/tools/processes";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { startRecorded } from "../support/decisions";
import { scratch, write } from "../support/files";
import { expectAccessible, screenshot } from "../support/pages";

const home = scratch();
const workspace = join(home, "workspace");
let recorded;
let server;
let browser;
let editor;
const lines = async () => (await editor.page.locator(".view-lines").first().innerText()).replaceAll("\u00a0", " ");

beforeAll(async () => {
  const settings = {
    "docket.policy.files": ["deploy/*.conf"],
    "workbench.colorTheme": "Default Dark Modern",
    "files.autoSave": "off",
    "editor.wordBasedSuggestions": "off",
  };
  [recorded, server, browser] = await Promise.all([
    startRecorded(),
    startCodeServer(join(home, "editor"), { env: scratchEnv(home), vsix: VSIX, settings }),
    launchBrowser(),
  ]);
  write(join(workspace, "peryx.toml"), recorded.text);
  write(join(workspace, "Cargo.toml"), "prot = 1\n");
  write(
    join(workspace, "deploy/staging.conf"),
    '[[index]]\nname = "own"\nhosted = true\n[index.policy]\nblock_project = ["a"]\n',
  );
  write(join(workspace, "requirements.txt"), "bad-pkg==1.0\n");
  editor = await Workbench.open(browser, `${server.url}?folder=${workspace}`);
});

afterAll(async () => {
  if (editor) await screenshot(editor.page, "policy-end");
  await Promise.all([browser?.close(), server?.stop(), recorded?.stop()]);
});

test("a file named by the setting gets highlighting, a diagnostic, a quick fix and completion, and other TOML gets none", async () => {
  const { page } = editor;
  await editor.openFile("Cargo.toml");
  await editor.openFile("staging.conf", 5);
  await page.locator(".squiggly-error").waitFor();
  expect(await page.locator('[id="status.problems"] a').getAttribute("aria-label")).toContain("Errors: 1");
  await expect
    .poll(() =>
      page.locator(".view-line span span").evaluateAll((spans) => new Set(spans.map((span) => span.className)).size),
    )
    .toBeGreaterThan(3);
  await editor.command("Auto Fix");
  await expect.poll(lines).toContain("block_projects =");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("allow_vers", { delay: 30 });
  await page.locator(".suggest-widget .monaco-list-row", { hasText: "allow_versions" }).waitFor();
  await page.keyboard.press("Enter");
  await expect.poll(lines).toContain('allow_versions = ""');
});

test("once connected, a hover shows the real server's record, in a policy and in requirements", async () => {
  await editor.openFile("peryx.toml");
  await editor.command("Docket: Connect to Peryx");
  await editor.answer("address of Peryx", recorded.peryx.url);
  await editor.pick("Repository token");
  await editor.answer("route", "mirror");
  await editor.answer("The token", "example");
  await editor.toast("Connected to").waitFor();
  await recorded.peryx.page("team/mirror", "bad-pkg");
  await expect.poll(() => editor.hover("Bad_Pkg")).toMatch(/Denied when serving[\s\S]*is blocked[\s\S]*Fresh as of/);
  await expect.poll(lines).toMatch(/4 denied[\s\S]*7 days/);
  await screenshot(editor.page, "policy-hover");
  await editor.openFile("requirements.txt");
  await expect.poll(() => editor.hover("bad-pkg")).toContain("project-block-list");
});

test("a language server that crashes comes back with the connection that was made after its start", async () => {
  const running = () => spawnSync("pgrep", ["-f", `${home}.*language-server.js`], { encoding: "utf8" }).stdout.trim();
  const first = running();
  expect(first).toMatch(/^\d+$/);
  process.kill(Number(first), "SIGKILL");
  await expect.poll(() => [first, ""].includes(running())).toBe(false);
  await expect.poll(() => editor.hover("bad-pkg")).toContain("project-block-list");
});

test("after Peryx restarts, the record is stale", async () => {
  await recorded.peryx.stop();
  await recorded.peryx.start(recorded.text);
  await editor.openFile("peryx.toml");
  await expect.poll(() => editor.hover("Bad_Pkg"), { timeout: 60_000 }).toContain("Stale");
  await recorded.peryx.page("team/mirror", "demo");
  await expect.poll(() => editor.hover("Bad_Pkg")).toMatch(/Stale: Peryx's .*policy counter/);
});

test("why lists each file's predicted verdict", async () => {
  await editor.command("Docket: Why Can't I Install This?");
  await editor.answer("A requirement", "demo==1.1");
  await editor.pick("mirror");
  await editor.page.locator(".quick-input-widget", { hasText: /Predicted[\s\S]*Policy holds it back until/ }).waitFor();
  await screenshot(editor.page, "policy-why");
  await editor.pick("demo-1.1.tar.gz");
  await editor.page.getByText("Ln 10, Col 1").waitFor();
});

test("the history pages and filters, and a row jumps to its rule", async () => {
  const { page, view } = editor;
  await page.locator(".codelens-decoration a", { hasText: "Decision history" }).first().click();
  await expect.poll(() => view.getByRole("listitem").count()).toBe(25);
  await screenshot(page, "policy-history");
  await expectAccessible(view.locator("html"));
  await view.getByRole("button", { name: "Older" }).click();
  await view.getByRole("button", { name: "Newer", disabled: false }).waitFor();
  await view.getByLabel("Project").fill("Bad_Pkg");
  await view.getByLabel("Project").press("Enter");
  await expect.poll(() => view.getByRole("listitem").count()).toBe(4);
  await view.getByRole("listitem").first().click();
  await page.getByText(/Ln 8, Col \d+ \(9 selected\)/).waitFor();
});

test("an unsaved edit says what it would change, with the list", async () => {
  await editor.page.keyboard.press("Delete");
  await editor.page.keyboard.type('"demo"', { delay: 30 });
  await editor.page
    .locator(".codelens-decoration a", { hasText: /would deny \d+ requests that were allowed, and allow 1/ })
    .click();
  await editor.view.getByText("Would be allowed").waitFor();
  expect(await editor.view.getByText("Would be denied: demo is in block_projects").count()).toBeGreaterThan(0);
  await screenshot(editor.page, "policy-what-if");
});
