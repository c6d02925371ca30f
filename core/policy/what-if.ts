import { type Decision, releaseDelay } from "../decisions/record";
import { type Distribution, parseFilename } from "./distributions";
import type { Action, FileFacts, Judge, Verdict } from "./judge";

/** One distinct thing that was asked of an index, with its latest record and the facts that its records give away. */
export interface Request {
  decision: Decision;
  file: (FileFacts & { parsed: Distribution | undefined }) | undefined;
}

export interface Effect {
  change: "deny" | "allow" | "unknown";
  decision: Decision;
  reason: string;
}

/** `decisions` are newest first. A record holds no size or upload time, but a denial's reason may. */
export function requestsIn(decisions: readonly Decision[]): Request[] {
  const requests = new Map<string, Request>();
  const files = new Map<string, NonNullable<Request["file"]>>();
  for (const decision of decisions) {
    const { action, resource, artifact: filename, reason } = decision;
    const file = filename
      ? (files.get(filename) ?? { filename, size: undefined, uploadedAt: undefined, parsed: parseFilename(filename) })
      : undefined;
    if (file) {
      files.set(file.filename, file);
      const size = /^(?:artifact|file) size (\d+|is unknown)/.exec(reason ?? "")?.[1];
      if (size && file.size === undefined) file.size = size === "is unknown" ? null : Number(size);
      if (file.uploadedAt === undefined)
        file.uploadedAt = reason?.startsWith("release has no") ? null : releaseDelay(decision)?.uploadedAt;
    }
    const name = `${action} ${resource} ${filename}`;
    if (!requests.has(name)) requests.set(name, { decision, file });
  }
  return [...requests.values()];
}

function replay(judge: Judge, { decision, file }: Request): Verdict {
  const { action, resource, evaluated_at_unix } = decision;
  const verdict =
    judge.name(action as Action, resource) ??
    (file ? judge.file(file, action === "serve" ? evaluated_at_unix : undefined, file.parsed) : "allow");
  return verdict === "allow" && action === "upload" && file && judge.attestations ? "unknown" : verdict;
}

/** What an edit changes, by replaying each request, as of its own time, against the saved text and the unsaved one. */
export function whatIf(requests: readonly Request[], saved: Judge, edited: Judge): Effect[] {
  const unknowable = (judge: Judge, { decision: { action }, file }: Request): string =>
    `${file?.size === undefined && judge.fileLimit?.value} ${file?.uploadedAt === undefined && action === "serve" && judge.delay?.value} ${action === "upload" && judge.attestations}`;
  const effects: Effect[] = [];
  for (const request of requests) {
    const { decision } = request;
    const after = replay(edited, request);
    const wasAllowed = decision.state === "allow";
    if (after !== "unknown" && (after === "allow") === wasAllowed) continue;
    const before = replay(saved, request);
    if (after === "unknown") {
      if (before !== "unknown" || unknowable(saved, request) !== unknowable(edited, request))
        effects.push({
          change: "unknown",
          decision,
          reason: "the record lacks the size, upload time or attestations that a rule needs",
        });
    } else if (after === "allow") {
      if (before !== "allow") effects.push({ change: "allow", decision, reason: "no rule denies it now" });
    } else if (typeof before === "string") effects.push({ change: "deny", decision, reason: after.reason });
  }
  return effects;
}
