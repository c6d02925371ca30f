import type { Catalog } from "../sessions/catalog";
import { addFileHash, addLineHashes, squash } from "../sessions/fingerprint";
import type { Session, SessionKey } from "../sessions/model";
import { openSession } from "../sessions/open";
import type { Summary } from "../sessions/summary";
import { DAY, plural } from "../words";
import { type Claims, claimsAbout } from "./claims";
import { type Commit, readCommit } from "./commit";
import { type ChangedLine, changedLines, type LineMatch, matchSession } from "./match";

export type Confidence = "high" | "medium" | "low";

export interface Candidate extends SessionKey {
  confidence: Confidence;
  /** The cycles that wrote the lines, counted from 1, and their ids. */
  cycles: number[];
  cycleIds: string[];
  /** For the developer's eyes. It never goes to the hub. */
  evidence: string[];
}

export interface Attribution {
  commit: string;
  subject: string;
  authorEmail: string;
  /** The likeliest first. More than one means that several sessions contributed. */
  candidates: Candidate[];
  /** A trailer or note says that some agent took part, whether or not its session is here. */
  agentInvolved: boolean;
}

/** One line of the commit, when the question is about that line. */
export interface Focus {
  path: string;
  text: string;
}

interface Contender {
  summary: Summary;
  session: Session;
  matches: Map<ChangedLine, LineMatch>;
  corroboration: string[];
}

function shortlist(catalog: Catalog, commit: Commit): Summary[] {
  const lines = new Set<number>();
  const files = new Set<number>();
  for (const file of commit.files) {
    addLineHashes(file.added.join("\n"), lines);
    for (const path of [file.path, file.oldPath]) addFileHash(path, files);
  }
  const sharing = catalog.sharing(lines, files).filter(({ session }) => session.startedAt <= commit.committedAt + DAY);
  const distance = ({ session }: (typeof sharing)[number]): number =>
    Math.max(0, commit.committedAt - session.updatedAt);
  const byLines = sharing
    .filter((each) => each.lines)
    .sort((a, b) => b.lines * (b.files ? 3 : 1) - a.lines * (a.files ? 3 : 1) || distance(a) - distance(b));
  // A formatter or a partial edit can leave no whole line in common, so recent work on the same files gets a look too.
  const byTime = sharing.filter((each) => each.files).sort((a, b) => distance(a) - distance(b));
  return [...new Set([...byLines.slice(0, 10), ...byTime.slice(0, 5)])].map(({ session }) => session);
}

function corroborationOf(session: Session, commit: Commit, claims: Claims): string[] {
  const claimant = claims.sessions.get(session.id);
  return [
    ...(session.commits.some((hash) => commit.hash.startsWith(hash))
      ? [`The session made commit ${commit.hash.slice(0, 7)} itself.`]
      : []),
    ...(claimant ? [`${claimant} names this session.`] : []),
  ];
}

function weightOf(matches: Iterable<[ChangedLine, LineMatch]>): number {
  let weight = 0;
  for (const [line, match] of matches) weight += line.weight * match.strength;
  return weight;
}

/** Of two sessions that wrote the same lines, the later edit made the commit. A fork repeats its original's times. */
function better(a: Contender, b: Contender): number {
  const latest = ({ matches }: Contender): number =>
    [...matches.values()].reduce((at, match) => Math.max(at, match.at), 0);
  const score = (each: Contender): number => weightOf(each.matches) * (each.corroboration.length ? 1.5 : 1);
  return score(b) - score(a) || latest(b) - latest(a) || a.summary.created - b.summary.created;
}

function judge({ session, matches, corroboration }: Contender, lines: readonly ChangedLine[]): Candidate | undefined {
  const weight = weightOf(matches);
  const share = weight / lines.reduce((sum, line) => sum + line.weight, 0);
  const exact = [...matches].filter(([, match]) => match.strength === 1);
  const onlyRemoves = lines.every((line) => line.removed);
  const written = exact.filter(([line]) => onlyRemoves || !line.removed).length;
  const certain = weightOf(exact) * (onlyRemoves ? 8 : 1);
  let confidence: Confidence;
  if ((corroboration.length && written) || (share >= 0.6 && certain >= 24) || (share >= 0.25 && written >= 5))
    confidence = "high";
  else if ((share >= 0.3 && written) || written >= 4 || (share >= 0.3 && matches.size >= 4)) confidence = "medium";
  else if (corroboration.length || (share >= 0.1 && weight >= 10) || written >= 2) confidence = "low";
  else return undefined;
  const cycles = [...new Set([...matches.values()].map((match) => match.cycle))].sort((a, b) => a - b);
  const paths = [...new Set([...matches.keys()].map((line) => line.file.path))];
  const loose = matches.size - exact.length;
  const evidence = [
    `Its edits account for ${matches.size} of the commit's ${plural(lines.length, "changed line")}, in ${paths.slice(0, 5).join(", ")}${paths.length > 5 ? " and more" : ""}.`,
    ...(loose ? [`${plural(loose, "line")} matched only in part, or in a file of another name.`] : []),
    ...corroboration,
  ];
  const { agent, id, file } = session;
  return {
    agent,
    id,
    file,
    confidence,
    cycles,
    cycleIds: cycles.map((cycle) => session.cycles[cycle - 1]?.id ?? ""),
    evidence,
  };
}

/** Finds the sessions behind a commit by its content, so it makes no difference how history was rewritten since. */
export async function attribute(catalog: Catalog, root: string, revision: string, focus?: Focus): Promise<Attribution> {
  const commit = await readCommit(root, revision);
  const claimed = claimsAbout(root, commit);
  const lines = changedLines(commit);
  const listed = shortlist(catalog, commit);
  const claims = await claimed;
  let contenders: Contender[] = [];
  for (const summary of listed) {
    // The agent may have deleted the file since it was indexed.
    const session = await openSession(summary, "edits").catch(() => undefined);
    if (session)
      contenders.push({
        summary,
        session,
        matches: matchSession(session, commit, lines),
        corroboration: corroborationOf(session, commit, claims),
      });
  }
  const focused =
    focus && lines.find((line) => !line.removed && line.file.path === focus.path && line.text === squash(focus.text));
  const candidates: Candidate[] = [];
  // Each line has one author: once a session has it, the others are judged on what is left.
  while (contenders.length) {
    const [best, ...others] = contenders.sort(better) as [Contender, ...Contender[]];
    const candidate = best.matches.size ? judge(best, lines) : undefined;
    const wrote = focused && best.matches.get(focused);
    if (candidate && wrote) {
      // The question is about one line, so a small share of a squashed commit is no reason for doubt.
      const sure =
        wrote.strength === 1 &&
        (candidate.confidence === "high" || (candidate.confidence === "medium" && (focused?.weight ?? 0) >= 24));
      const confidence = sure ? "high" : candidate.confidence === "low" ? "low" : "medium";
      const evidence = [
        `Cycle ${wrote.cycle} wrote ${wrote.strength < 1 ? "a line like this one" : "this line"}.`,
        ...candidate.evidence,
      ];
      candidates.unshift({
        ...candidate,
        confidence,
        evidence,
        cycles: [wrote.cycle],
        cycleIds: [best.session.cycles[wrote.cycle - 1]?.id ?? ""],
      });
    } else if (candidate && focused)
      candidates.push({
        ...candidate,
        confidence: "low",
        evidence: ["It wrote other lines of the commit, but not this one.", ...candidate.evidence],
      });
    else if (candidate) candidates.push(candidate);
    if (candidate) for (const other of others) for (const line of best.matches.keys()) other.matches.delete(line);
    contenders = others;
  }
  return {
    commit: commit.hash,
    subject: commit.message.split("\n")[0] ?? "",
    authorEmail: commit.authorEmail,
    candidates,
    agentInvolved: claims.agentInvolved,
  };
}
