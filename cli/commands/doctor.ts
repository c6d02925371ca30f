import { existsSync } from "node:fs";
import { deviceFolders, inspect } from "../../core/consent/inspect";
import { messageOf } from "../../core/errors";
import { docketHome } from "../../core/home";
import { gitOrNothing } from "../../core/incidents/git";
import { agentLabel } from "../../core/sessions/agents";
import { extraFoldersOf } from "../../core/sessions/discover";
import { READERS } from "../../core/sessions/readers";
import { durationInWords, MINUTE, plural, utcTime } from "../../core/words";
import { placesHere, workHere } from "../machine";
import { print } from "../output";

/** It reads what the editor last heard, and makes no request of its own. */
async function linkLines(folder: string, problems: string[]): Promise<string[]> {
  try {
    const { state, memo } = await inspect(folder);
    if (state.unlinked) return [];
    const skewed = Math.abs(memo.clockOffset) > 2 * MINUTE;
    if (skewed)
      problems.push(
        `This machine's clock is ${durationInWords(Math.abs(memo.clockOffset) / 1000, 2)} ${memo.clockOffset > 0 ? "behind" : "ahead of"} the hub's. The hub's decides.`,
      );
    return [
      `Linked to ${state.link.team} at ${state.link.hub}, as ${state.link.member}. Last checked: ${memo.checkedAt ? utcTime(memo.checkedAt) : "never"}.${skewed ? "" : " The clocks agree."}`,
    ];
  } catch (error) {
    problems.push(`${folder}: ${messageOf(error)}`);
    return ["Linked, with a log that cannot be read."];
  }
}

export async function doctor(): Promise<void> {
  const places = await placesHere();
  const { sessions, problems: unreadable } = await workHere().sessions(places);
  const problems = [
    ...unreadable.map(({ message }) => message),
    ...sessions
      .filter(({ damaged }) => damaged)
      .map(({ file, damaged }) => `${file} is damaged in ${plural(damaged, "place")}.`),
  ];
  const agents = READERS.map(({ agent, folders }) => {
    const looked = folders(places);
    const present = looked.filter(existsSync);
    return `${agentLabel(agent).padEnd(13)}${plural(sessions.filter((session) => session.agent === agent).length, "session").padEnd(16)}${present.length ? present.join(", ") : `no ${looked[0] ?? "repo here"}`}`;
  });
  for (const folder of extraFoldersOf(places))
    if (!existsSync(folder)) problems.push(`DOCKET_SESSION_FOLDERS names ${folder}, which does not exist.`);
  if (!(await gitOrNothing(".", "--version")))
    problems.push("git is not installed, so no commit can be matched to a session.");
  const links = (await Promise.all(deviceFolders(docketHome()).map((folder) => linkLines(folder, problems)))).flat();
  print([
    ...agents.sort(),
    "",
    `State is in ${docketHome()}.`,
    ...(links.length ? links : ["Not linked to a hub."]),
    "",
    ...(problems.length ? problems.map((problem) => `Problem: ${problem}`) : ["No problem was found."]),
  ]);
  if (problems.length) process.exitCode = 1;
}
