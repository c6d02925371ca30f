import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Finding } from "../core/incidents/locate";
import { randomId } from "../core/protocol/ids";
import { claudeRecords } from "../core/sample/claude-records";
import { practiceHub } from "../core/sample/practice-hub";
import { SAMPLE_REPO, SAMPLE_SUBJECT, sampleTurns } from "../core/sample/story";
import { HOUR } from "../core/words";
import { remoteWork } from "../core/work/client";
import type { WorkEvent } from "../core/work/work";
import { Desk } from "./desk";
import { showInbox } from "./inbox/panel";

/** The real inbox, log and scrubber on a made-up session, in a folder of their own and with no network. */
export async function tryIt(context: vscode.ExtensionContext): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), "docket-practice-"));
  const events = new vscode.EventEmitter<WorkEvent>();
  const { work, stop } = remoteWork(context.asAbsolutePath("dist/worker.js"), { home }, (event) => events.fire(event));
  const kept = new Map<string, string>();
  const desk = new Desk({
    home,
    editor: "practice",
    secrets: {
      get: async (name) => kept.get(name),
      store: async (name, value) => void kept.set(name, value),
      delete: async (name) => void kept.delete(name),
    },
    fetch: practiceHub(),
    now: Date.now,
    work,
    places: () => ({ home, env: {}, platform: process.platform, extraFolders: [], repos: [] }),
    syncEnabled: () => true,
  });
  const [id, commit] = [randomId(16), randomId(20)];
  const session = { agent: "claude-code", id, file: join(home, `${id}.jsonl`) };
  await writeFile(
    session.file,
    claudeRecords(id, join(home, "shop"), sampleTurns("shop", commit).turns, Date.now() - HOUR),
  );
  await desk.machine.link("https://practice.invalid", "", "Practice", true);
  const { rows } = await work.preview(await desk.machine.subject(session));
  const candidate = {
    ...session,
    confidence: "high" as const,
    cycles: [4],
    cycleIds: [rows[3]?.id ?? ""],
    evidence: ["This is sample data, in which cycle 4 wrote the faulty line."],
  };
  const finding: Finding = {
    repo: SAMPLE_REPO,
    root: home,
    commit,
    subject: SAMPLE_SUBJECT,
    authorEmail: "",
    authored: true,
    agentInvolved: true,
    candidates: [candidate],
  };
  await desk.machine.cases.record(await desk.machine.device(), finding, { severity: "high" });
  await desk.check();
  const end = (): void => {
    stop();
    desk.dispose();
    void rm(home, { recursive: true, force: true });
  };
  showInbox(context, desk, events.event, undefined, end);
}
