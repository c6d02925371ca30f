import * as z from "zod";
import type { Preview } from "../core/consent/preview";
import type { Status } from "../core/consent/state";
import type { Payload, SentCycle } from "../core/protocol/payload";
import type { Severity } from "../core/protocol/terms";
import type { Read } from "../core/protocol/wire";
import type { Counts } from "../core/scrub/classes";

export interface AskView {
  id: string;
  status: Status;
  label: string;
  explanation: string;
  asker: string | null;
  reason: string;
  askedAt: number;
  lapsesAt: number;
  incident: { name: string; severity: Severity; repo: string; commit: string; subject: string };
  sessions: { label: string; confidence: string; evidence: string[]; cycleIds: string[] }[];
  /** Which of those the ask is about. */
  chosen: number | null;
  rawFidelityAllowed: boolean;
  denial?: string | undefined;
  sent?:
    | {
        cycles: number[];
        heldBack: number;
        toolOutput: boolean;
        bytes: number;
        redactions: Counts;
        at: number;
        automatic: boolean;
      }
    | undefined;
  reads: Read[];
}

export type Link =
  | { kind: "unlinked" }
  | { kind: "broken"; message: string; canOpenHub: boolean }
  | {
      kind: "linked";
      team: string;
      delegation: boolean;
      autoGrant: boolean;
      grantDays: number;
      clockOffset: number;
      sync: string;
      warnings: string[];
    };

export interface Page {
  link: Link;
  asks: AskView[];
  practice: boolean;
  /** An ask's id, or a session that is being previewed before anyone has asked. */
  open?: { askId: string } | { session: string } | undefined;
}

export type Review =
  | { phase: "none" }
  | { phase: "loading"; outline: { id: string; at?: number | undefined }[] }
  | { phase: "failed"; message: string; gone: boolean }
  | {
      phase: "ready";
      preview: Preview;
      unticked: string[];
      marks: number;
      duration: number | null;
      rawFidelity: boolean;
    };

export type HostMessage =
  | { type: "page"; page: Page }
  | { type: "review"; review: Review }
  | { type: "reply"; id: number; result?: unknown; error?: string };

const askId = z.string();
const digest = z.string();
const ids = z.array(z.string());
const selection = { digest, ticked: ids, toolOutput: z.boolean() };

/** The page sends ids and the preview's digest. It never supplies text to be sent. */
export const Request = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("open"), askId }),
  z.object({ type: z.literal("reload"), rawFidelity: z.boolean() }),
  z.object({ type: z.literal("ticks"), digest, ticked: ids, unticked: ids }),
  z.object({ type: z.literal("search"), digest, query: z.string().max(1000), toolOutput: z.boolean() }),
  z.object({ type: z.literal("expand"), ...selection, ids }),
  z.object({ type: z.literal("payload"), ...selection }),
  z.object({ type: z.literal("mark"), digest, text: z.string().max(100_000) }),
  z.object({ type: z.literal("markRepeat"), digest, number: z.int(), from: z.int() }),
  z.object({ type: z.literal("unmark"), digest }),
  z.object({ type: z.literal("duration"), duration: z.number().positive().nullable() }),
  z.object({ type: z.literal("choose"), askId, chosen: z.int().nullable() }),
  z.object({ type: z.literal("grant"), askId, ...selection, endsAt: z.number() }),
  z.object({ type: z.literal("deny"), askId, reason: z.string() }),
  z.object({ type: z.literal("revoke"), askId }),
  z.object({ type: z.literal("switch"), which: z.enum(["delegation", "auto-grant"]), on: z.boolean() }),
  z.object({ type: z.literal("command"), name: z.enum(["link", "checkNow", "openHub", "tryIt"]) }),
]);

export type Request = z.infer<typeof Request>;

interface Results {
  search: string[];
  expand: Record<string, SentCycle>;
  payload: Payload;
}

export type ResultOf<Type> = Type extends keyof Results ? Results[Type] : undefined;
