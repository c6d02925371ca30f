import { DocketError } from "../errors";

export const STATES = ["allow", "deny", "wait"] as const;
export type DecisionState = (typeof STATES)[number];

export interface Generation {
  repository: number;
  catalog: number;
  policy: number;
}

/** One recorded decision, in Peryx's current spelling. No other field of a reply is kept. */
export interface Decision {
  id: string;
  /** The index's name, not its route. */
  repository: string;
  resource: string;
  group: string | null;
  artifact: string | null;
  source: string | null;
  action: string;
  state: DecisionState;
  rule: string | null;
  reason: string | null;
  evaluated_at_unix: number;
  input_generation: Generation;
  next_eligible_at_unix: number | null;
  fresh: boolean;
  /** When `fresh` was last known to hold. Docket adds this; without it, nothing is called fresh. */
  fresh_confirmed_at_unix: number | null;
}

export interface DecisionPage {
  decisions: Decision[];
  next_cursor: string | null;
}

/** The endpoint's parameters. To a server, `repository` is a route; to the log, it is a name. */
export interface Query {
  repository?: string | undefined;
  resource?: string | undefined;
  state?: DecisionState | undefined;
  rule?: string | undefined;
  source?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
  limit?: number | undefined;
  cursor?: string | undefined;
}

/** Cuts at a character, never inside one. */
function bounded(value: unknown, bytes = 512): string | null {
  if (typeof value !== "string") return null;
  return value.length * 3 <= bytes
    ? value
    : value.slice(0, new TextEncoder().encodeInto(value, new Uint8Array(bytes)).read);
}

const whole = (value: unknown): number | null =>
  Number.isInteger(value) && Math.abs(value as number) < 8e12 ? (value as number) : null;

function decisionOf(raw: Record<string, unknown> | null, position: number): Decision {
  const counters = (raw?.input_generation ?? {}) as Record<string, unknown>;
  const needed = {
    id: bounded(raw?.id),
    repository: bounded(raw?.repository),
    resource: bounded(raw?.resource ?? raw?.project),
    action: bounded(raw?.action),
    state: STATES.find((state) => state === raw?.state) ?? null,
    evaluated_at_unix: whole(raw?.evaluated_at_unix),
  };
  const missing = Object.entries(needed).find(([, value]) => value === null)?.[0];
  if (missing || !raw)
    throw new DocketError(`Record ${position + 1} is not a policy decision: it has no valid "${missing}".`);
  return {
    ...(needed as Pick<Decision, keyof typeof needed>),
    group: bounded(raw.group ?? raw.version),
    artifact: bounded(raw.artifact ?? raw.filename),
    source: bounded(raw.source),
    rule: bounded(raw.rule),
    reason: bounded(raw.reason, 2048),
    input_generation: {
      repository: whole(counters.repository) ?? 0,
      catalog: whole(counters.catalog) ?? 0,
      policy: whole(counters.policy) ?? 0,
    },
    next_eligible_at_unix: whole(raw.next_eligible_at_unix),
    fresh: raw.fresh === true,
    fresh_confirmed_at_unix: whole(raw.fresh_confirmed_at_unix),
  };
}

/** Reads a reply in either of Peryx's field spellings. */
export function pageOf(json: unknown): DecisionPage {
  const { decisions, next_cursor } = (json ?? {}) as Record<string, unknown>;
  if (!Array.isArray(decisions))
    throw new DocketError('That is not a page of policy decisions: it has no "decisions" list.');
  return { decisions: decisions.map(decisionOf), next_cursor: bounded(next_cursor) };
}

/** Saved `curl` output: one page, or several one after another, with or without their headers. Newest first. */
export function importedDecisions(text: string): Decision[] {
  const bodies = text
    .replace(/^\uFEFF/, "")
    .replace(/HTTP\/[\d.]+ \d{3}[^\n]*\n(?:[\w-]+:[^\n]*\n)*/g, "")
    .trim()
    .split(/(?<=\})\s*(?=\{\s*"(?:decisions|next_cursor)")/);
  return bodies.flatMap((body) => {
    try {
      return pageOf(JSON.parse(body)).decisions;
    } catch (error) {
      throw error instanceof SyntaxError
        ? new DocketError("That file is not JSON. Save the body of GET /+policy/decisions.")
        : error;
    }
  });
}

/** Peryx writes a release delay as a denial with no next eligible time. Its reason gives the age and the delay. */
export function releaseDelay({
  reason,
  evaluated_at_unix,
}: Decision): { uploadedAt: number; eligibleAt: number } | undefined {
  const [, age, delay] = /^release is (-?\d{1,12})s old, within the (\d{1,12})s/.exec(reason ?? "") ?? [];
  return delay
    ? { uploadedAt: evaluated_at_unix - Number(age), eligibleAt: evaluated_at_unix - Number(age) + Number(delay) }
    : undefined;
}
