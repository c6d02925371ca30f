import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import Mocha from "mocha";
import * as vscode from "vscode";

// Runs inside the extension host, in desktop VS Code or in code-server.
const extension = vscode.extensions.getExtension("docket.docket");

export const tests = {
  async "it activates, and registers every command that it contributes"() {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands)
      assert.ok(registered.includes(command), command);
  },

  async "it offers other extensions no way to grant"() {
    assert.equal(extension.exports, undefined);
    assert.deepEqual(
      (await vscode.commands.getCommands()).filter((command) => /^docket\..*grant/i.test(command)),
      [],
    );
  },

  async "a workspace cannot set addresses, folders or sync"() {
    for (const name of ["hub.url", "sync.enabled", "sessions.extraFolders"]) {
      await assert.rejects(async () =>
        vscode.workspace.getConfiguration("docket").update(name, "x", vscode.ConfigurationTarget.Workspace),
      );
    }
  },

  async "the inbox opens once"() {
    await vscode.commands.executeCommand("docket.openInbox");
    await vscode.commands.executeCommand("docket.openInbox");
    const tabs = () =>
      vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(({ label }) => label === "Docket Inbox");
    await until(() => tabs().length > 0);
    assert.equal(tabs().length, 1);
  },
};

async function until(look) {
  for (let tries = 0; tries < 300; tries++) {
    const seen = await look();
    if (seen) return seen;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.fail(`Never true: ${look}`);
}

export function run() {
  const mocha = new Mocha({ timeout: 60_000 });
  for (const [name, body] of Object.entries(tests)) mocha.suite.addTest(new Mocha.Test(name, body));
  // The workbench exits with 0 if the host is killed, so only this file says that the suite ran to its end.
  return new Promise((resolve, reject) => {
    const runner = mocha.run((failures) => {
      writeFileSync(
        process.env.SUITE_RESULT,
        JSON.stringify({ failures, passes: runner.stats.passes, total: runner.total }),
      );
      if (failures) reject(new Error(`${failures} failed`));
      else resolve();
    });
  });
}
