import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../../scripts/tools/browser";
import { startCodeServer } from "../../scripts/tools/editor";
import { type Started, startHubProcess } from "../../scripts/tools/processes";
import { OWNER } from "../../scripts/tools/sample";
import { Visitor } from "../../scripts/tools/visitor";
import { VSIX } from "../../scripts/tools/vsix";
import { Workbench } from "../../scripts/tools/workbench";
import { type Bench, cpuOf, median, ms, peakOf } from "../measure";
import { Random } from "../random";
import { megabytes, turns, writeTranscript } from "../transcripts";

/** These run in the inbox page, as text, so that the compiler adds nothing to them. */
const WATCH = `window.seen = {}; addEventListener("message", ({ data }) => {
  const { phase, outline } = data.review ?? {};
  const name = phase === "loading" ? (outline.length ? "rows" : "start") : phase;
  if (name) setTimeout(() => { document.body.offsetHeight; seen[name] = performance.now(); });
})`;
const TICKS = `(async () => { const times = [];
  for (let run = 0; run < 21; run++) {
    await new Promise((resolve) => setTimeout(resolve, 60));
    const [before, started] = [document.querySelector(".summary").textContent, performance.now()];
    document.querySelector("#tick-2").click();
    for (const name of ["review", "rows", "decision"]) await document.querySelector("docket-" + name).updateComplete;
    await document.querySelector("lit-virtualizer")?.updateComplete;
    document.body.offsetHeight;
    if (before === document.querySelector(".summary").textContent) throw new Error("The count did not change.");
    times.push(performance.now() - started);
  } return times; })()`;
const SEARCHES = `(async () => { const times = []; const box = document.querySelector("input[type=search]");
  for (const word of ["request", "nowhere to be found", "The", "zq", "stream", "logger", "compute"]) {
    const [review, started] = [document.querySelector("docket-review"), performance.now()];
    const before = review.found;
    box.value = word; box.dispatchEvent(new Event("input"));
    while (review.found === before) await new Promise((resolve) => setTimeout(resolve));
    await review.updateComplete; document.body.offsetHeight;
    times.push(performance.now() - started);
  } return times; })()`;

const newestChild = (parent: string, ...more: string[]): string =>
  execFileSync("pgrep", ["-n", "-P", parent, ...more], { encoding: "utf8" }).trim();
const hostOf = ({ child }: Started): string => newestChild(newestChild(String(child.pid)), "-f", "extensionHost");

export async function run({ seed, folder, env, row }: Bench): Promise<void> {
  const random = new Random(seed);
  const sessions = [20, 200, 1000, 2000].map((cycles) => {
    const file = join(folder, ".claude/projects/p", `${randomUUID()}.jsonl`);
    return {
      file,
      input: `${cycles} cycles, ${megabytes(writeTranscript(file, "id", "/work/bench", turns(random, "/work/bench", cycles)))}`,
    };
  });
  const [hub, server, browser] = await Promise.all([
    startHubProcess(join(folder, "hub"), env),
    startCodeServer(join(folder, "editor"), { env, vsix: VSIX }),
    launchBrowser(),
  ]);
  const owner = new Visitor(hub.url);
  await owner.visit(hub.ownerLink, { ...OWNER, team: "Bench", password: random.text(20) });
  const editor = await Workbench.open(browser, `${server.url}?folder=${join(folder, "hub")}`);
  const { page } = editor;
  await editor.command("Docket: Link to Hub");
  await editor.answer("hub address", hub.url);
  await editor.answer("link code", await owner.shownOnce("/me/link-code"));
  await editor.pick("Yes, my team may ask");
  await editor.toast("Linked to").waitFor();
  const activations = [];
  for (let start = 0; start < 3; start++) {
    await page.reload();
    await editor.status.waitFor();
    await editor.command("Developer: Show Running Extensions");
    activations.push(
      Number(
        /(\d+)ms/.exec(
          await page.locator(".runtime-extensions-editor .extension", { hasText: "Docket" }).innerText(),
        )?.[1],
      ),
    );
    await editor.command("View: Close All Editors");
  }
  row("Activation, as the editor reports it", "a linked machine", ms(median(activations)));
  const bare = await startCodeServer(join(folder, "bare"), { env });
  const barePage = await browser.newPage();
  await barePage.goto(`${bare.url}?folder=${join(folder, "hub")}`);
  // The editor and its own extensions go on starting, and collecting garbage, for a while.
  await sleep(45_000);
  const [host, bareHost] = [hostOf(server), hostOf(bare)];
  const [before, bareBefore] = [cpuOf(host), cpuOf(bareHost)];
  await sleep(20_000);
  row(
    "CPU of the whole extension host, idle",
    "20 s",
    ms(cpuOf(host) - before),
    `without Docket ${ms(cpuOf(bareHost) - bareBefore)}`,
  );
  await barePage.close();
  await bare.stop();

  await editor.command("Docket: Focus on Sessions View");
  await page.getByRole("treeitem", { name: "/work/bench" }).click();
  await editor.command("Docket: Open Inbox");
  await editor.view.getByText("Nobody has asked").waitFor();
  const inPage = <Result>(script: string): Promise<Result> => editor.view.locator("html").evaluate(script);
  await inPage(WATCH);
  for (const { file, input } of sessions) {
    await inPage("window.seen = {}");
    await page.getByRole("treeitem", { name: file }).click();
    let seen: Record<string, number> = {};
    for (; !seen.ready; seen = await inPage("seen")) await sleep(250);
    row(
      "Opening a preview: first rows; text and full counts",
      input,
      `${ms((seen.rows ?? 0) - (seen.start ?? 0))}; ${ms(seen.ready - (seen.start ?? 0))}, ${peakOf(Number(host)).toFixed(0)} MB`,
    );
    row("A tick; a search", input, `${ms(median(await inPage(TICKS)))}; ${ms(median(await inPage(SEARCHES)))}`);
  }
  await Promise.all([browser.close(), server.stop(), hub.stop()]);
}
