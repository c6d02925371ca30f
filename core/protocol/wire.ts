import * as z from "zod";
import { ASK_STATES, LONGEST_REASON, LONGEST_REPO, SEVERITIES } from "./terms";

export const Id = z.string().regex(/^[0-9a-f]{24}$/);
export const Hash = z.string().regex(/^[0-9a-f]{64}$/);
const Time = z.int().min(0).max(8e15);
const Count = z.int().nonnegative();
const Name = z.string().min(1).max(200);
const Repo = z.string().min(1).max(LONGEST_REPO);

export const Head = z.object({ seq: Count, hash: z.string().max(64) });
/** The hub seals its head, so that a machine can later prove what the audit trail once held. */
export const AuditHead = Head.extend({ at: Time, seal: z.string().max(64) });

export const LinkRequest = z.object({
  code: z.string().max(64),
  publicKey: z.string().regex(/^[\w-]{43}$/),
  deviceName: Name,
  delegation: z.boolean(),
});
export const LinkReply = z.object({
  deviceId: Id,
  token: z.string().regex(/^[\w-]{20,200}$/),
  member: Name,
  team: Name,
  now: Time,
});

export const Settings = z.object({
  lapseDays: z.number().positive().max(90),
  grantDays: z.number().positive().max(90),
  severityFloor: z.enum(SEVERITIES),
  scrubPatterns: z.array(z.string().max(300)).max(50),
  rawFidelityRepos: z.array(Repo),
});

/** What a machine says about an incident. The evidence stays on the machine. */
export const Report = z.object({
  id: Id,
  /** The log entry that this comes from. A report never replaces a later one. */
  revision: Count,
  /** The cases on the hub that this answers. */
  caseIds: z.array(Id).max(100),
  repo: Repo,
  commit: z.string().regex(/^[0-9a-f]{40,64}$/),
  severity: z.enum(SEVERITIES),
  timesSeen: Count.max(1e6),
  authorEmail: z.string().max(320),
  authored: z.boolean(),
  agentSession: z.boolean(),
  confidence: z.enum(["high", "medium", "low", "none"]),
  /** Random: it says nothing about the session. */
  sessionRef: Id.nullable(),
});

/** A machine's whole state that the hub mirrors, so that a lost or repeated request does no harm. */
export const SyncRequest = z.object({
  logHead: Head,
  /** `reports` holds every change after this log entry. */
  since: Count,
  auditHead: AuditHead.nullable(),
  delegation: z.boolean(),
  autoGrant: z.boolean(),
  reports: z.array(Report).max(5000),
  /** The open asks that the machine is showing. */
  received: z.array(Id).max(5000),
  closed: z
    .array(
      z.object({ id: Id, state: z.enum(["denied", "revoked"]), reason: z.string().max(LONGEST_REASON).optional() }),
    )
    .max(5000),
});

export const Read = z.object({ id: Count, reader: Name, at: Time });

export const Ask = z.object({
  id: Id,
  incidentId: Id,
  sessionRef: Id.nullable(),
  /** Null when the hub raised it for a critical incident, for the machine's auto-grant to answer. */
  asker: Name.nullable(),
  reason: z.string().max(LONGEST_REASON),
  severity: z.enum(SEVERITIES),
  incidentOpenedAt: Time,
  askedAt: Time,
  lapsesAt: Time,
  state: z.enum(ASK_STATES),
  /** Of the copy that the hub holds or held. */
  digest: Hash.nullable(),
  endsAt: Time.nullable(),
  reads: z.array(Read),
});

/** An incident that the author's machine has yet to attribute. */
export const Case = z.object({
  id: Id,
  repo: Repo,
  severity: z.enum(SEVERITIES),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/)
    .nullable(),
  file: z.string().max(1000).nullable(),
  line: z.int().positive().nullable(),
});

export const SyncReply = z.object({
  now: Time,
  settings: Settings,
  asks: z.array(Ask),
  /** Asks named in the request that the hub has no record of, as after a restore. */
  unknown: z.array(Id),
  /** Null when nothing has changed since the request's audit head. */
  cases: z.array(Case).nullable(),
  auditHead: AuditHead,
  /** The audit trail no longer holds the head that the machine had. */
  auditCut: z.boolean(),
  /** The machine's log head as the hub knew it before this request, and as it knows it now. */
  knownHead: Head,
  acknowledged: Count,
});

export const GrantQuery = z.object({
  endsAt: z.coerce.number().int().min(0).max(8e15),
  digest: Hash,
  signature: z.string().max(100),
  automatic: z.enum(["true", "false"]),
});

export const Unlinked = z.object({ unlinked: z.literal(true) });

export const Problem = z.object({ error: z.string().max(2000), code: z.string().max(40).optional() });

export type Head = z.infer<typeof Head>;
export type AuditHead = z.infer<typeof AuditHead>;
export type LinkRequest = z.infer<typeof LinkRequest>;
export type LinkReply = z.infer<typeof LinkReply>;
export type Settings = z.infer<typeof Settings>;
export type Report = z.infer<typeof Report>;
export type SyncRequest = z.infer<typeof SyncRequest>;
export type SyncReply = z.infer<typeof SyncReply>;
export type Read = z.infer<typeof Read>;
export type Ask = z.infer<typeof Ask>;
export type Case = z.infer<typeof Case>;
export type GrantQuery = z.infer<typeof GrantQuery>;
