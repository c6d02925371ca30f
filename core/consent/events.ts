import type { Finding } from "../incidents/locate";
import type { AskState, Severity } from "../protocol/terms";
import type { Ask, Read } from "../protocol/wire";
import type { Counts } from "../scrub/classes";
import type { SessionKey } from "../sessions/model";

export const LOG_VERSION = 1;

export interface Link {
  hub: string;
  deviceId: string;
  publicKey: string;
  member: string;
  team: string;
}

export interface Incident extends Finding {
  id: string;
  /** The cases on the hub that led here. */
  caseIds: string[];
  severity: Severity;
  timesSeen: number;
  /** The candidate that an ask is about. Null when there is none, or the developer disputes them all. */
  chosen: number | null;
  sessionRef: string | null;
  /** The developer picked or disputed the session, and no later search may overrule that. */
  settled?: boolean;
}

export type Question = Omit<Ask, "state" | "digest" | "endsAt" | "reads">;

export interface Grant {
  session: SessionKey;
  digest: string;
  endsAt: number;
  signature: string;
  automatic: boolean;
  /** Cycle numbers, for the developer's own history. */
  sent: number[];
  untickedIds: string[];
  toolOutput: boolean;
  bytes: number;
  redactions: Counts;
}

/** Why the machine closed a grant that the developer did not revoke. */
export type RevokeCause = "copy-lost" | "hub-lost-copy" | "hub-claimed-grant" | "hub-refused" | "ended-unsent";

/** What the log records. No event holds transcript text. */
export type LogEvent =
  | { type: "linked"; version: number; link: Link }
  | { type: "delegation" | "auto-grant"; on: boolean }
  | { type: "incident"; incident: Incident }
  | { type: "asked"; question: Question }
  | { type: "reminded"; askId: string }
  | { type: "granted"; askId: string; grant: Grant }
  | { type: "denied"; askId: string; reason: string }
  | { type: "revoked"; askId: string; cause?: RevokeCause }
  | { type: "confirmed"; askId: string; state: AskState; endsAt: number | null }
  | { type: "read"; askId: string; read: Read }
  /** The hub's audit trail no longer holds an entry that this machine saw. */
  | { type: "cut"; seq: number }
  | { type: "unlinked" };

export interface Entry {
  seq: number;
  /** The hash of the entry before. */
  prev: string;
  /** By this machine's clock. */
  at: number;
  event: LogEvent;
  hash: string;
  signature: string;
}
