import { hostname } from "node:os";
import * as vscode from "vscode";
import { DocketError, messageOf } from "../../core/errors";
import { addressProblem, trustedAddress } from "../../core/origin";
import type { Desk } from "../desk";
import { showInfo } from "../notices";
import { setting } from "../settings";

const hubOf = ({ snapshot }: Desk): string | undefined =>
  snapshot.kind === "linked" ? snapshot.state.link.hub : snapshot.kind === "broken" ? snapshot.hub : undefined;

async function assertLinkable(desk: Desk): Promise<void> {
  await desk.refresh();
  const { snapshot } = desk;
  if (snapshot.kind === "linked" && !snapshot.state.unlinked)
    throw new DocketError(`This machine is already linked to ${snapshot.state.link.team}. Run "Docket: Unlink" first.`);
}

export async function linkToHub(desk: Desk): Promise<void> {
  const { machine } = desk;
  await assertLinkable(desk);
  const common = { title: "Link to a Docket Hub", ignoreFocusOut: true };
  const address = await vscode.window.showInputBox({
    ...common,
    prompt: "Your team's hub address",
    placeHolder: "https://docket.example.com",
    value: hubOf(desk) ?? setting("hub.url"),
    validateInput: addressProblem,
  });
  if (!address) return;
  const code = await vscode.window.showInputBox({
    ...common,
    prompt: 'The link code from "My page" on the hub',
    placeHolder: "XXXX-XXXX-XXXX",
  });
  if (!code) return;
  const answers = [
    {
      label: "Yes, my team may ask",
      detail: "Permission to ask, never to read. You answer each request yourself.",
      on: true,
    },
    { label: "Not now", detail: "You can change this at the bottom of the inbox.", on: false },
  ];
  const answer = await vscode.window.showQuickPick(answers, {
    ...common,
    placeHolder: "May your team ask you for coding-agent transcripts?",
  });
  if (!answer) return;
  // Another window may have linked while these questions were open, and a second link would hide its grants.
  await assertLinkable(desk);
  // A broken link's grants could no longer be revoked from here, so they are closed first where that is possible.
  const leftOpen =
    desk.snapshot.kind === "broken" &&
    (await machine.unlink().then(
      () => false,
      () => true,
    ));
  await machine.link(address, code.trim(), `${vscode.env.appName} on ${hostname()}`.slice(0, 200), answer.on);
  await desk.decided();
  const linked = desk.snapshot.kind === "linked" ? desk.snapshot.state.link : undefined;
  showInfo(
    `Linked to ${linked?.team} as ${linked?.member}.${leftOpen ? " Grants from your earlier link may still be readable: remove that machine on your page on the hub." : ""}`,
  );
}

export async function unlink(desk: Desk): Promise<void> {
  await desk.refresh();
  if (desk.snapshot.kind === "unlinked") throw new DocketError("This machine is not linked to a hub.");
  const detail = "This withdraws its waiting requests and revokes its grants. The local log is kept.";
  if (!(await vscode.window.showWarningMessage("Unlink this machine from the hub?", { modal: true, detail }, "Unlink")))
    return;
  await desk.machine.unlink().catch((error) => {
    throw new DocketError(`This machine is still linked, and its grants may still be readable. ${messageOf(error)}`);
  });
  await desk.refresh();
  showInfo("Unlinked. The hub has closed this machine's requests and grants.");
}

export async function openHub(desk: Desk): Promise<void> {
  const hub = hubOf(desk);
  if (!hub) throw new DocketError("This machine is not linked to a hub.");
  await vscode.env.openExternal(vscode.Uri.parse(`${trustedAddress(hub).origin}/me`));
}
