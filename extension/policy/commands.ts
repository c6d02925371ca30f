import * as vscode from "vscode";
import { decisionsAt, TOKEN_USER } from "../../core/decisions/client";
import { DocketError, messageOf } from "../../core/errors";
import { addressProblem, trustedAddress } from "../../core/origin";
import type { Explanation } from "../../core/policy/why";
import { localTime, plural } from "../../core/words";
import { iconless, plain, showInfo } from "../notices";
import { setting } from "../settings";
import type { PolicyClient } from "./client";

async function readChosen(title: string, given?: vscode.Uri): Promise<{ text: string; name: string } | undefined> {
  const file = given ?? (await vscode.window.showOpenDialog({ title, canSelectMany: false }))?.[0];
  if (!file) return undefined;
  if ((await vscode.workspace.fs.stat(file)).size > 256 << 20)
    throw new DocketError("That file is over 256 MiB, which is the most that Docket reads.");
  return { name: file.fsPath, text: new TextDecoder().decode(await vscode.workspace.fs.readFile(file)) };
}

export async function connectToPeryx(client: PolicyClient): Promise<void> {
  const common = { title: "Connect to Peryx", ignoreFocusOut: true };
  const ask = async (prompt: string, more: vscode.InputBoxOptions = {}): Promise<string | undefined> =>
    vscode.window.showInputBox({ ...common, prompt, ...more });
  const typed = await ask("The address of Peryx, or of a hub that mirrors it", {
    value: (await client.peryx.source())?.origin ?? setting("peryx.url"),
    validateInput: addressProblem,
  });
  const kinds = [
    { label: "Repository token", detail: "For one index. Connect again to add a token for another.", token: true },
    { label: "Local login", detail: "A Peryx user, for every index that they may read.", token: false },
  ];
  const kind = typed && (await vscode.window.showQuickPick(kinds, common));
  if (!kind) return;
  const indexes = await client.request("docket/indexes", {});
  const who = (await ask(kind.token ? "The index's route, or its name in the open policy file" : "User name"))?.trim();
  const secret = who && (await ask(kind.token ? "The token" : "Password", { password: true }));
  if (!secret) return;
  const address = trustedAddress(typed).href;
  const given = who.replace(/^\/|\/$/g, "");
  const route = kind.token
    ? ((indexes.find((index) => index.route === given) ?? indexes.find(({ name }) => name === given))?.route ?? given)
    : undefined;
  const credential = kind.token ? { user: TOKEN_USER, secret: secret.trim(), route } : { user: who, secret };
  // A login is good if it can read any one index.
  const tries = route ? [route] : [undefined, ...indexes.slice(0, 5).map((index) => index.route)];
  await Promise.any(tries.map((repository) => decisionsAt(address, credential)({ repository, limit: 1 }))).catch(
    ({ errors }) => Promise.reject(errors.at(-1)),
  );
  await client.peryx.add(address, credential);
  await client.request("docket/source", { source: await client.peryx.source() });
  showInfo(`Connected to ${new URL(address).host}. Hover a rule or a name to see its last decision.`);
}

export async function disconnect(client: PolicyClient): Promise<void> {
  await client.peryx.forget();
  await client.request("docket/source", { source: null });
  showInfo("Disconnected from Peryx. Its credentials are deleted.");
}

export async function importDecisions(client: PolicyClient, given: vscode.Uri | undefined): Promise<void> {
  const file = await readChosen("Saved output of GET /+policy/decisions", given);
  if (!file) return;
  const { read, added } = await client.request("docket/import", file);
  if (!given)
    showInfo(`Imported ${plural(added, "decision")}${read > added ? `; ${read - added} were already here` : ""}.`);
}

async function showExplanation(
  uri: string,
  requirement: string,
  { summary, notes, files }: Explanation,
): Promise<void> {
  const icons = { allow: "pass", deny: "error", wait: "watch" };
  const items = files.toReversed().map(({ filename, state, rule, line, index, reason, eligibleAt }) => ({
    label: `$(${icons[state]}) ${iconless(filename)}`,
    description: eligibleAt ? `wait until ${localTime(Date.parse(eligibleAt))}` : state,
    detail: rule ? iconless(`Line ${line}, ${rule} on "${index}": ${reason}`) : undefined,
    line,
  }));
  const about = [summary, ...notes].map((text) => ({
    label: `$(info) ${iconless(text)}`,
    alwaysShow: true,
    line: Number(/at line (\d+)/.exec(text)?.[1]),
  }));
  const picked = await vscode.window.showQuickPick([...about, ...items], {
    title: `Predicted from the policy text: ${requirement}`,
    placeHolder: "Pick a file to go to its rule",
    ignoreFocusOut: true,
  });
  if (picked?.line)
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      selection: new vscode.Range(picked.line - 1, 0, picked.line - 1, 0),
    });
}

export async function why(client: PolicyClient): Promise<void> {
  if (!vscode.workspace.isTrusted)
    throw new DocketError(
      "This contacts the upstreams that the policy names, so it needs you to trust the workspace first.",
    );
  const title = "Why Can't I Install This?";
  const indexes = (await client.request("docket/indexes", {})).filter(({ ecosystem }) => ecosystem === "pypi");
  if (indexes.length === 0) throw new DocketError("Open a Peryx policy file with a PyPI index first.");
  const requirement = await vscode.window.showInputBox({ title, prompt: "A requirement", placeHolder: "numpy==2.3" });
  const items = indexes.map((index) => ({
    label: iconless(index.name),
    description: iconless(`/${index.route}`),
    index,
  }));
  const picked =
    requirement &&
    (items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { title, placeHolder: "The index that you install from" }));
  if (!picked) return;
  const question = { uri: picked.index.uri, index: picked.index.name, requirement };
  const explanation = await vscode.window
    .withProgress({ location: vscode.ProgressLocation.Window, title: "Docket: asking the upstream" }, () =>
      client.request("docket/why", question),
    )
    .then(undefined, async (error) => {
      if (!messageOf(error).includes("project page")) throw error;
      const page =
        (await vscode.window.showErrorMessage(plain(messageOf(error)), "Use a Saved Page")) &&
        (await readChosen("A project page in JSON"));
      return page ? client.request("docket/why", { ...question, page }) : undefined;
    });
  if (explanation) await showExplanation(question.uri, requirement, explanation);
}
