import { durationInWords, utcTime } from "../words";
import { type Decision, releaseDelay } from "./record";

const ACTIONS: Record<string, string> = {
  serve: "when serving",
  cached: "when fetching from upstream",
  upload: "on upload",
};

export const timeInWords = (unix: number, now: number): string =>
  `${utcTime(unix * 1000)} (${unix * 1000 > now ? `in ${durationInWords(unix - now / 1000, 1)}` : `${durationInWords(now / 1000 - unix, 1)} ago`})`;

export function outcomeInWords({ state, rule, artifact }: Decision): string {
  if (state === "allow") return artifact ? "Allowed" : "Name allowed";
  if (rule === "required-attestation-audit") return "Flagged, and published anyway";
  return state === "wait" || rule === "release-delay" ? "Held back" : "Denied";
}

export const actionInWords = ({ action }: Decision): string => ACTIONS[action] ?? action;

export const eligibleAt = (decision: Decision): number | undefined =>
  decision.next_eligible_at_unix ?? releaseDelay(decision)?.eligibleAt;

export function freshnessInWords(
  { fresh, fresh_confirmed_at_unix: confirmed }: Decision,
  moved: string[],
  now: number,
): string {
  if (!fresh)
    return `Stale: ${moved.length ? `Peryx's ${moved.join(" and ")} counter${moved.length > 1 ? "s have" : " has"} moved` : "Peryx's inputs have changed"} since. It does not say what happens next.`;
  return confirmed ? `Fresh as of ${timeInWords(confirmed, now)}.` : "Not confirmed with Peryx, so it may be stale.";
}
