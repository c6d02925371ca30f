import type { AskState } from "../../core/protocol/terms";

export type Role = "owner" | "admin" | "member";
type Flag = 0 | 1;

/** Times are Unix milliseconds. Tokens, codes and passwords are stored only as hashes. */
export interface Tables {
  team: {
    id: 1;
    name: string;
    settings: string;
    key_check: string;
    audit_seq: number;
    audit_hash: string;
    audit_at: number;
    cases_seq: number;
  };
  members: {
    id: string;
    name: string;
    email: string;
    role: Role;
    password: string | null;
    oidc_subject: string | null;
    removed_at: number | null;
  };
  git_emails: { email: string; member_id: string };
  tickets: {
    hash: string;
    kind: "invite" | "link" | "reset";
    member_id: string | null;
    role: Role;
    email: string | null;
    expires_at: number;
  };
  sessions: { hash: string; member_id: string; expires_at: number };
  devices: {
    id: string;
    member_id: string;
    name: string;
    public_key: string;
    token_hash: string;
    delegation: Flag;
    auto_grant: Flag;
    log_seq: number;
    log_hash: string;
    linked_at: number;
    last_sync_at: number | null;
    removed_at: number | null;
  };
  incidents: {
    id: string;
    repo: string;
    commit_hash: string | null;
    file: string | null;
    line: number | null;
    /** An index into the severities, so that it sorts. */
    severity: number;
    times_seen: number;
    opened_at: number;
    seen_at: number;
    member_id: string | null;
    /** The machine that made the attribution, and how much its word weighs: 0 until one has. */
    device_id: string | null;
    standing: number;
    agent_session: Flag;
    confidence: string;
    session_ref: string | null;
    /** The latest ask. */
    ask_id: string | null;
  };
  /** Other ids of an incident, from before a machine resolved it to a commit. */
  aliases: { id: string; incident_id: string };
  reports: { incident_id: string; device_id: string; revision: number; times_seen: number };
  asks: {
    id: string;
    incident_id: string;
    member_id: string;
    device_id: string;
    asker: string | null;
    reason: string;
    session_ref: string | null;
    state: AskState;
    asked_at: number;
    lapses_at: number;
    received_at: number | null;
    granted_at: number | null;
    ends_at: number | null;
    /** When the clock will close it. Null once it is closed. */
    due_at: number | null;
    digest: string | null;
    denial: string | null;
    /** The audit entry of its last change. */
    changed_seq: number;
  };
  copies: { ask_id: string; wrapped_key: Uint8Array; body: Uint8Array };
  reads: { seq: number; ask_id: string; reader: string; at: number };
  audit: {
    seq: number;
    at: number;
    actor: string;
    action: string;
    incident_id: string | null;
    ask_id: string | null;
    detail: string;
    hash: string;
  };
  api_tokens: { id: string; hash: string; name: string; scope: "cases" | "decisions"; repository: string | null };
  /** Webhooks and the like. Their settings hold secrets, so they are sealed under the master key. */
  integrations: { id: string; kind: string; sealed: Uint8Array };
  deliveries: { id: string; integration_id: string; body: string; attempts: number; due_at: number };
  /** Alerts already counted, so that a repeated delivery is not seen twice. */
  alerts: { id: string; at: number };
}

export type Member = Tables["members"];
export type DeviceRow = Tables["devices"];
export type IncidentRow = Tables["incidents"];
export type AskRow = Tables["asks"];
export type AuditRow = Tables["audit"];
