import { type Kysely, sql } from "kysely";
import { DocketError } from "../../core/errors";
import type { Tables } from "./schema";

/**
 * Each string takes the schema one version further, in SQL that SQLite and PostgreSQL both accept.
 * A released one never changes. `float8` holds a time exactly, and both drivers give it back as a number.
 */
const MIGRATIONS: readonly string[] = [
  `create table team (id integer primary key, name text not null, settings text not null, key_check text not null,
     audit_seq integer not null, audit_hash text not null, audit_at float8 not null, cases_seq integer not null);
   create table members (id text primary key, name text not null, email text not null, role text not null,
     password text, oidc_subject text, removed_at float8);
   create unique index members_by_email on members (email) where removed_at is null;
   create table git_emails (email text primary key, member_id text not null);
   create index git_emails_by_member on git_emails (member_id);
   create table tickets (hash text primary key, kind text not null, member_id text, role text not null, email text,
     expires_at float8 not null);
   create table sessions (hash text primary key, member_id text not null, expires_at float8 not null);
   create table devices (id text primary key, member_id text not null, name text not null, public_key text not null,
     token_hash text not null unique, delegation integer not null, auto_grant integer not null,
     log_seq integer not null, log_hash text not null, linked_at float8 not null, last_sync_at float8, removed_at float8);
   create index devices_by_member on devices (member_id);
   create table incidents (id text primary key, repo text not null, commit_hash text, file text, line integer,
     severity integer not null, times_seen integer not null, opened_at float8 not null, seen_at float8 not null,
     member_id text, device_id text, standing integer not null, agent_session integer not null,
     confidence text not null, session_ref text, ask_id text);
   create index incidents_by_time on incidents (seen_at, id);
   create index incidents_by_severity on incidents (severity, seen_at, id);
   create index incidents_by_count on incidents (times_seen, seen_at, id);
   create index incidents_by_repo on incidents (repo, seen_at, id);
   create index incidents_by_ask on incidents (ask_id);
   create index incidents_unsettled on incidents (seen_at) where standing < 3;
   create table aliases (id text primary key, incident_id text not null);
   create table reports (incident_id text not null, device_id text not null, revision integer not null,
     times_seen integer not null, primary key (incident_id, device_id));
   create table asks (id text primary key, incident_id text not null, member_id text not null, device_id text not null,
     asker text, reason text not null, session_ref text, state text not null, asked_at float8 not null,
     lapses_at float8 not null, received_at float8, granted_at float8, ends_at float8, due_at float8, digest text,
     denial text, changed_seq integer not null);
   create unique index one_waiting_ask on asks (incident_id) where state = 'waiting';
   create index asks_by_incident on asks (incident_id);
   create index asks_by_device on asks (device_id);
   create index asks_by_member on asks (member_id);
   create index asks_by_state on asks (state);
   create index asks_by_due on asks (due_at);
   create table copies (ask_id text primary key, wrapped_key bytea not null, body bytea not null);
   create table reads (seq integer primary key, ask_id text not null, reader text not null, at float8 not null);
   create index reads_by_ask on reads (ask_id);
   create table audit (seq integer primary key, at float8 not null, actor text not null, action text not null,
     incident_id text, ask_id text, detail text not null, hash text not null);
   create index audit_by_incident on audit (incident_id, seq);
   create index audit_by_action on audit (action, seq);
   create table api_tokens (id text primary key, hash text not null unique, name text not null, scope text not null,
     repository text);
   create table integrations (id text primary key, kind text not null, sealed bytea not null);
   create table deliveries (id text primary key, integration_id text not null, body text not null,
     attempts integer not null, due_at float8 not null);
   create table alerts (id text primary key, at float8 not null)`,
];

export const SCHEMA_VERSION: number = MIGRATIONS.length;

/** Instances may start together. One migrates, in one transaction, while the others wait. */
export async function migrate(db: Kysely<Tables>, postgres: boolean): Promise<void> {
  await db.transaction().execute(async (tx) => {
    if (postgres) await sql`select pg_advisory_xact_lock(3625380)`.execute(tx);
    await sql`create table if not exists schema_version (version integer primary key)`.execute(tx);
    const version =
      (await sql<{ version: number | null }>`select max(version) as version from schema_version`.execute(tx)).rows[0]
        ?.version ?? 0;
    if (version > SCHEMA_VERSION)
      throw new DocketError(
        `The database is at schema version ${version}, and this Docket knows only ${SCHEMA_VERSION}. Upgrade Docket.`,
      );
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      for (const statement of migration.split(";")) await sql.raw(statement).execute(tx);
      await sql`insert into schema_version values (${index + 1})`.execute(tx);
    }
  });
}
