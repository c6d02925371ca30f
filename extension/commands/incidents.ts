import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { DocketError } from "../../core/errors";
import { git } from "../../core/incidents/git";
import type { Finding, Locator } from "../../core/incidents/locate";
import { NO_SESSION } from "../../core/incidents/words";
import { incidentName, SEVERITIES, type Severity } from "../../core/protocol/terms";
import { sessionLabel } from "../../core/sessions/agents";
import type { WorkEvent } from "../../core/work/work";
import type { Desk } from "../desk";
import { iconless, showInfo } from "../notices";

interface Place extends vscode.QuickPickItem {
  cwd: string;
  locator: Locator;
}

function currentLine(): Place | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { fsPath } = editor.document.uri;
  const line = editor.selection.active.line + 1;
  return {
    label: "$(location) This line",
    description: iconless(`${basename(fsPath)}:${line}`),
    cwd: dirname(fsPath),
    locator: { file: basename(fsPath), line },
  };
}

async function pickPlace(desk: Desk, title: string): Promise<Place | undefined> {
  const line = currentLine();
  const cwd = line?.cwd ?? desk.machine.options.places().repos[0];
  if (!cwd) throw new DocketError("Open a file or a folder in a git repository first.");
  const commits = (await git(cwd, "log", "-200", "--format=%H %s"))
    .trim()
    .split("\n")
    .map((entry): Place => {
      const commit = entry.slice(0, entry.indexOf(" "));
      return {
        label: `$(git-commit) ${iconless(entry.slice(commit.length + 1))}`,
        description: commit.slice(0, 10),
        cwd,
        locator: { commit },
      };
    });
  const other: Place = { label: "$(edit) Another commit…", alwaysShow: true, cwd, locator: {} };
  const picked = await vscode.window.showQuickPick([...(line ? [line] : []), ...commits, other], {
    title,
    placeHolder: "A line or a commit",
    matchOnDescription: true,
  });
  if (picked !== other) return picked;
  const commit = await vscode.window.showInputBox({ title, prompt: "A commit's hash, a tag or a branch" });
  return commit ? { ...other, locator: { commit: commit.trim() } } : undefined;
}

function assertTrusted(): void {
  if (!vscode.workspace.isTrusted)
    throw new DocketError("This runs git in the workspace, so it needs you to trust the workspace first.");
}

async function find(desk: Desk, onWork: vscode.Event<WorkEvent>, { cwd, locator }: Place): Promise<Finding> {
  if (locator.line && vscode.window.activeTextEditor?.document.isDirty)
    throw new DocketError("Save the file first, so that its line numbers match what git sees.");
  const { work, places } = desk.machine.options;
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Docket: finding the session" },
    async (progress) => {
      const listener = onWork(
        (event) =>
          event.type === "indexing" &&
          progress.report({ message: `indexing, ${Math.floor((100 * event.done) / event.total)}%` }),
      );
      return work.locate(places(), cwd, locator).finally(() => listener.dispose());
    },
  );
}

export async function reportIncident(desk: Desk, onWork: vscode.Event<WorkEvent>): Promise<void> {
  assertTrusted();
  const title = "Report Incident";
  const device = await desk.machine.device();
  if ((await device.state()).unlinked)
    throw new DocketError('This machine was removed from the team. Run "Docket: Link to Hub" to link it again.');
  const place = await pickPlace(desk, title);
  const severity =
    place &&
    ((await vscode.window.showQuickPick([...SEVERITIES].reverse(), { title, placeHolder: "Severity" })) as
      | Severity
      | undefined);
  if (!place || !severity) return;
  const incident = await desk.machine.cases.record(device, await find(desk, onWork, place), { severity });
  await desk.check().catch(() => undefined);
  // A check can end well without asking the hub, or badly after the report has arrived.
  const revision = (await device.state()).incidents.get(incident.id)?.revision ?? Number.POSITIVE_INFINITY;
  const delivered = (await device.memo()).acknowledged.seq >= revision;
  const session = incident.candidates[incident.chosen ?? -1];
  const where = delivered ? "is on the hub" : "is recorded here, and will reach the hub at the next successful check";
  showInfo(
    `${incidentName(incident.id)} ${where}. ${session ? `${sessionLabel(session)} is behind it, with ${session.confidence} confidence.` : NO_SESSION}`,
  );
}

export async function whichSession(desk: Desk, onWork: vscode.Event<WorkEvent>): Promise<void> {
  assertTrusted();
  const title = "Which Session Wrote This?";
  const place = currentLine() ?? (await pickPlace(desk, title));
  if (!place) return;
  const { candidates, commit } = await find(desk, onWork, place);
  if (candidates.length === 0) return showInfo(`Commit ${commit.slice(0, 7)}: ${NO_SESSION}`);
  const items = candidates.map((candidate) => ({
    label: iconless(sessionLabel(candidate)),
    description: `${candidate.confidence} confidence, cycle${candidate.cycles.length > 1 ? "s" : ""} ${candidate.cycles.join(", ")}`,
    detail: iconless(candidate.evidence.join(" ")),
    candidate,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: `Commit ${commit.slice(0, 7)}. Pick a session to preview it.`,
  });
  if (picked) await vscode.commands.executeCommand("docket.previewSession", picked.candidate);
}
