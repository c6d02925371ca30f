import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";
import { startProcess } from "../../scripts/tools/processes";
import { Workbench } from "../../scripts/tools/workbench";
import { screenshot } from "../support/pages";

test("npm start gives an editor with a waiting ask and recorded decisions, and an owner's link", async () => {
  const started = await startProcess(
    process.execPath,
    ["scripts/run.mjs", "scripts/start.ts", "--browser"],
    /developer: +(\S+)\n.*owner: +(\S+)/,
  );
  const browser = await launchBrowser();
  onTestFinished(() => Promise.all([browser.close(), started.stop("SIGTERM")]));
  const editor = await Workbench.open(browser, started.match[1]);
  await editor.page.locator(".codelens-decoration a", { hasText: /Decision history: \d+ denials/ }).waitFor();
  await expect.poll(() => editor.hover("reqeusts")).toMatch(/Denied[\s\S]*(Not confirmed with Peryx|Stale)/);
  await screenshot(editor.page, "start");
  await editor.toast("asks for the transcript").getByRole("button", { name: "Review" }).click();
  await editor.view.getByRole("button", { name: "Grant 6 cycles" }).waitFor();
  expect(await (await fetch(started.match[2])).text()).toContain("Join Sample team");
});
