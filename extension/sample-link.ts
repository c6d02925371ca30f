import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Desk } from "./desk";

/** Under `npm start` only: links the throw-away profile to the sample hub on this machine, and waits for its request. */
export async function linkSample(desk: Desk): Promise<void> {
  const { machine } = desk;
  if ((await machine.snapshot()).kind !== "unlinked") return;
  const { hub, code, policy, decisions } = JSON.parse(
    await readFile(join(machine.options.home, "sample-link.json"), "utf8"),
  );
  if (new URL(hub).hostname !== "127.0.0.1") return;
  await vscode.window.showTextDocument(vscode.Uri.file(policy), { preview: false });
  await vscode.commands.executeCommand("docket.importDecisions", vscode.Uri.file(decisions));
  await machine.link(hub, code, "Sample editor", true);
  for (let tries = 0; tries < 30 && !(desk.snapshot.kind === "linked" && desk.snapshot.state.asks.size); tries++) {
    await desk.check(true);
    await sleep(1000);
  }
}
