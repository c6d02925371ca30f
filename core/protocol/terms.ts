import type { Settings } from "./wire";

/** The version is in the path. A change that an older peer cannot ignore gets a new one. */
export const API = "/api/v1";

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const CLOSED_STATES = ["denied", "revoked", "lapsed", "expired", "withdrawn", "returned"] as const;
export type ClosedState = (typeof CLOSED_STATES)[number];

export const ASK_STATES = ["waiting", "granted", ...CLOSED_STATES] as const;
export type AskState = (typeof ASK_STATES)[number];

/** Closed is final: nothing reopens an ask, in whatever order messages arrive. */
export const isClosed = (state: AskState): state is ClosedState => state !== "waiting" && state !== "granted";

export const LARGEST_PAYLOAD = 20_000_000;
export const LONGEST_REPO = 500;
export const LONGEST_REASON = 2000;

export const incidentName = (id: string): string => `INC-${id.slice(0, 8)}`;

export const DEFAULT_SETTINGS: Settings = {
  lapseDays: 3,
  grantDays: 14,
  severityFloor: "high",
  scrubPatterns: [],
  rawFidelityRepos: [],
};
