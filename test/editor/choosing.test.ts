import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { scratchEnv, startHubProcess } from "../../scripts/tools/processes";
import { makeSample, OWNER } from "../../scripts/tools/sample";
import { Visitor } from "../../scripts/tools/visitor";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { gitIn, scratch, write, writeSession } from "../support/files";
import { expectAccessible, screenshot } from "../support/pages";

test("where two sessions wrote a commit, the developer picks the one to send, or disputes both", async () => {
  const home = scratch();
  const env = scratchEnv(home);
  const { repo } = makeSample(home);
  for (const [name, lines] of [
    ["shipping", 9],
    ["invoices", 6],
  ]) {
    const content = Array.from({ length: lines }, (_, at) => `export const ${name}Rate${at} = lookUp(${at});\n`).join(
      "",
    );
    const input = { file_path: write(join(repo, `src/${name}.js`), content), content };
    writeSession(home, repo, [
      { prompt: `Add ${name}`, tools: [{ name: "Write", input, output: "OK" }], reply: "Done." },
    ]);
  }
  gitIn(repo)("add", ".");
  gitIn(repo)("commit", "-m", "Add both");
  const [hub, server, browser] = await Promise.all([
    startHubProcess(join(home, "hub"), env),
    startCodeServer(join(home, "editor"), { env, vsix: VSIX }),
    launchBrowser(),
  ]);
  onTestFinished(() => Promise.all([browser.close(), server.stop(), hub.stop()]));
  const owner = new Visitor(hub.url);
  await owner.visit(hub.ownerLink, { ...OWNER, team: "Team", password: "a long enough phrase" });
  const editor = await Workbench.open(browser, `${server.url}?folder=${repo}`);
  const { view } = editor;
  await editor.command("Docket: Link to Hub");
  await editor.answer("hub address", hub.url);
  await editor.answer("link code", await owner.shownOnce("/me/link-code"));
  await editor.pick("Yes, my team may ask");
  await editor.toast("Linked to").waitFor();
  await editor.openFile("shipping.js", 1);
  await editor.command("Docket: Report Incident");
  await editor.pick("This line");
  await editor.pick("high");
  await editor.toast("is on the hub").waitFor();
  const [incident] = /\/cases\/[\da-f]{8,}/.exec(await owner.visit("/cases"));
  const ask = async () => {
    await editor.command("Notifications: Clear All Notifications");
    await owner.visit(`${incident}/asks`, { reason: "What happened?" });
    await editor.command("Docket: Check Now");
    await editor.toast("asks for the transcript").getByRole("button", { name: "Review" }).click();
  };

  await ask();
  await view.getByRole("checkbox", { name: /Add shipping/ }).waitFor();
  await view.getByText("2 sessions contributed").click();
  await view.getByRole("radio").last().click();
  await view.getByRole("checkbox", { name: /Add invoices/ }).waitFor();
  await screenshot(editor.page, "inbox-choosing");
  await expectAccessible(view.locator("html"));
  await view.getByRole("button", { name: "Grant 1 cycle" }).click();
  await view.getByText("can read it until").waitFor();
  const [granted] = /\/asks\/[\w-]+/.exec(await owner.visit(incident));
  const transcript = await (await owner.request(`${granted}/transcript`, {})).text();
  expect(transcript).toContain("Add invoices");
  expect(transcript).not.toContain("shipping");

  await view.getByRole("button", { name: "Revoke", exact: true }).click();
  await view.getByText("The hub no longer has a copy.").waitFor();
  await ask();
  await view.getByRole("button", { name: "Grant 1 cycle" }).waitFor();
  await view.getByText("2 sessions contributed").click();
  await view.getByRole("button", { name: /^Dispute/ }).click();
  await view.getByText("The request was withdrawn. Nothing was shared.").waitFor();
});
