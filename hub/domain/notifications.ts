import { randomId } from "../../core/protocol/ids";
import { type AskState, SEVERITIES } from "../../core/protocol/terms";
import type { AskRow } from "../db/schema";
import type { Change } from "../store";

/** All that a webhook is told. Typed reasons stay on the hub, since they may quote a transcript. */
export interface Notice {
  type: `ask.${AskState}`;
  at: string;
  askId: string;
  incidentId: string;
  repo: string;
  severity: string;
  developer: { name: string; email: string };
  asker: string | null;
}

/** Queues the ask's new state for each webhook, in the transaction that changed it. */
export async function notify({ db, now }: Change, ask: AskRow): Promise<void> {
  const hooks = await db.selectFrom("integrations").select("id").where("kind", "=", "webhook").execute();
  if (hooks.length === 0) return;
  const { repo, severity } = await db
    .selectFrom("incidents")
    .select(["repo", "severity"])
    .where("id", "=", ask.incident_id)
    .executeTakeFirstOrThrow();
  const developer = await db
    .selectFrom("members")
    .select(["name", "email"])
    .where("id", "=", ask.member_id)
    .executeTakeFirstOrThrow();
  const notice: Notice = {
    type: `ask.${ask.state}`,
    at: new Date(now).toISOString(),
    askId: ask.id,
    incidentId: ask.incident_id,
    repo,
    severity: SEVERITIES[severity] as string,
    developer,
    asker: ask.asker,
  };
  await db
    .insertInto("deliveries")
    .values(
      hooks.map(({ id }) => ({
        id: randomId(),
        integration_id: id,
        body: JSON.stringify(notice),
        attempts: 0,
        due_at: now,
      })),
    )
    .execute();
}
