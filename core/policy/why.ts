import { DocketError } from "../errors";
import { plural, utcTime } from "../words";
import { beneath, type Config, type Index, lineOf } from "./config";
import { normaliseName, parseFilename } from "./distributions";
import { lint } from "./lint";
import { type PredictedFile, predict, type Ruling } from "./predict";
import { filesInHtml, filesInPage, type ListedFile } from "./project-page";
import { flagAt, textAt } from "./toml/tree";
import { upstreamFiles } from "./upstream";
import { parseSpecifiers, type Specifier, satisfies } from "./versions";

export interface FileVerdict {
  filename: string;
  state: "allow" | "deny" | "wait";
  rule: string | null;
  line: number | null;
  index: string | null;
  reason: string | null;
  eligibleAt: string | null;
}

export interface Explanation {
  predicted: true;
  summary: string;
  notes: string[];
  files: FileVerdict[];
}

export class BadRequirement extends DocketError {}

function parseRequirement(text: string): { name: string; specifiers: Specifier[] } {
  const [, name, rest = ""] =
    /^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([^;)]*)\)?\s*(?:;.*)?$/.exec(text) ?? [];
  const specifiers = parseSpecifiers(rest.trim());
  if (!name || typeof specifiers === "string")
    throw new BadRequirement(`That is not a requirement such as numpy==2.3. ${name ? specifiers : ""}`.trim());
  return { name: normaliseName(name), specifiers };
}

function verdictOf(config: Config, { facts, rulings }: PredictedFile, refusal: Ruling | undefined): FileVerdict {
  const first = refusal && !(refusal.rule === "max-project-size" && rulings[0]) ? refusal : rulings[0];
  const lasting = refusal ?? rulings.find(({ eligibleAt }) => !eligibleAt);
  const eligibleAt = first && !lasting ? Math.max(...rulings.map((ruling) => ruling.eligibleAt ?? 0)) : undefined;
  return {
    filename: facts.filename,
    state: !first ? "allow" : lasting ? "deny" : "wait",
    rule: first?.rule ?? null,
    line: first ? lineOf(config.text, first.where.start) : null,
    index: first?.index.name ?? null,
    reason: first
      ? `${first.reason}${first.eligibleAt && lasting ? `, and after that "${lasting.index.name}" denies it: ${lasting.reason}` : ""}`
      : null,
    eligibleAt: eligibleAt && eligibleAt < 8e12 ? new Date(eligibleAt * 1000).toISOString() : null,
  };
}

function summaryOf(files: FileVerdict[], listed: number, name: string): string {
  const allowed = files.filter(({ state }) => state === "allow").length;
  const soonest = files.flatMap(({ eligibleAt }) => eligibleAt ?? []).sort()[0];
  if (files.length === 0)
    return `Policy is not the cause: ${listed ? `none of the ${plural(listed, "upstream file")} has that version` : `no upstream that was asked lists ${name}`}.`;
  if (allowed === files.length)
    return `Policy is not the cause: it allows ${files.length === 1 ? "the one matching file" : `all ${files.length} matching files`}.`;
  if (allowed)
    return `Policy allows ${allowed} of ${plural(files.length, "matching file")}. It is the cause only if you need one of the others.`;
  return soonest ? `Policy holds it back until ${utcTime(Date.parse(soonest))}.` : "Policy denies every matching file.";
}

function indexNamed(config: Config, wanted: string): Index {
  const error = lint(config).find(({ severity }) => severity === "error");
  if (error)
    throw new DocketError(
      `Peryx would refuse this configuration. Line ${lineOf(config.text, error.start)}: ${error.message}`,
    );
  const index = config.byName.get(wanted) ?? config.indexes.find(({ route }) => route === wanted);
  if (!index)
    throw new BadRequirement(
      `No index has that name or route. There are: ${[...config.byName.keys()].join(", ") || "none"}.`,
    );
  if (index.ecosystem !== "pypi") throw new BadRequirement(`"${index.name}" is not a PyPI index.`);
  return index;
}

/** Why a requirement can or cannot be installed from an index. With `page`, no upstream is asked. */
export async function explain(
  config: Config,
  wanted: string,
  requirement: string,
  page?: { text: string; name: string },
  now = Date.now(),
): Promise<Explanation> {
  const { name, specifiers } = parseRequirement(requirement);
  const index = indexNamed(config, wanted);
  const involved = [...beneath(index)];
  const saved =
    page && (/\.html?$/i.test(page.name) ? filesInHtml(page.text) : filesInPage(page.text, name, page.name));
  const nowUnix = Math.floor(now / 1000);
  // A name that Peryx would keep from an upstream is not sent there from here either.
  const probe = predict(index, name, ({ name: filename }) => [{ filename, size: 0, uploadedAt: 0 }], nowUnix);
  const barredAt = (cache: Index): Ruling | undefined =>
    probe.refusal ??
    probe.files
      .find(({ source }) => source === cache)
      ?.rulings.find(({ rule }) => rule === "protected-name" || rule === "virtual-fallback");
  const caches = involved.filter(({ role }) => role === "cached");
  const pages = new Map<Index, ListedFile[]>();
  const notes: string[] = [];
  for (const cache of caches) {
    const answer = saved || barredAt(cache) ? undefined : await upstreamFiles(cache, name);
    pages.set(cache, saved ?? answer?.files ?? []);
    notes.push(...(answer?.notes ?? []));
    if (flagAt(cache.table, "offline"))
      notes.push(`"${cache.name}" has offline = true, so it serves only the files that it has already cached.`);
  }
  // With no cache beneath, a saved page stands for the hosted files.
  const { refusal, files: predicted } = predict(
    index,
    name,
    (each) => pages.get(each) ?? (caches.length ? [] : (saved ?? [])),
    nowUnix,
  );
  const matching = predicted.filter(({ facts }) => {
    const version = parseFilename(facts.filename)?.version;
    return specifiers.length === 0 || (version && satisfies(version, specifiers));
  });
  const files = matching.map((file) => verdictOf(config, file, refusal));
  const barrier = refusal ?? (predicted.length ? undefined : caches.map(barredAt).find(Boolean));
  if (!refusal && index.reachesHosted && (caches.length || !saved))
    notes.push("Files uploaded to a hosted index cannot be seen from here, and are not listed.");
  if (
    !refusal &&
    files.length &&
    involved.some(
      ({ policy, reachesHosted }) => reachesHosted && textAt(policy, "fallback_mode")?.value === "private-first",
    )
  )
    notes.push(
      'fallback_mode is "private-first": if a hosted layer has this project, every file listed here is hidden.',
    );
  if (matching.length && matching.every(({ facts }) => (facts as ListedFile).yanked))
    notes.push("The upstream has yanked every matching file, so installers take one only for an exact pin.");
  if (refusal?.rule === "protected-name" && refusal.index !== index && index.reachesHosted)
    notes.push(
      `A layer's denial refuses the whole page of "${index.name}", uploads included. To serve uploads, protect the name on "${index.name}" instead.`,
    );
  // Short of a refusal, only the caches are ruled out, and an upload would still be served.
  const unless = refusal || !index.reachesHosted ? "" : " unless it was uploaded to a hosted layer";
  const summary = barrier
    ? `Policy of "${barrier.index.name}" is the cause${unless}, at line ${lineOf(config.text, barrier.where.start)} (${barrier.rule}): ${barrier.reason}.`
    : caches.length || saved
      ? summaryOf(files, predicted.length, name)
      : "Policy allows this name.";
  return { predicted: true, summary, notes, files };
}
