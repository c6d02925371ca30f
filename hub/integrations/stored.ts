import { randomId } from "../../core/protocol/ids";
import type { Change, Db } from "../store";
import type { Vault } from "../vault";

export interface Integrations {
  webhook: { url: string; format: "generic" | "slack"; secret: string };
  /** `repos` maps a Sentry project's id to a repo. */
  sentry: { secret: string; repos: Record<string, string> };
  peryx: { url: string; user: string; secret: string; routes: string[] };
}

export async function integrationsOf<Kind extends keyof Integrations>(
  { db, vault }: { db: Db; vault: Vault },
  kind: Kind,
): Promise<(Integrations[Kind] & { id: string })[]> {
  const rows = await db.selectFrom("integrations").selectAll().where("kind", "=", kind).orderBy("id").execute();
  return rows.map(({ id, sealed }) => ({ ...JSON.parse(vault.unwrap(sealed, id).toString()), id }));
}

/** A team has any number of webhooks, and at most one of each other kind. */
export async function addIntegration<Kind extends keyof Integrations>(
  change: Change,
  actor: string,
  kind: Kind,
  settings: Integrations[Kind],
): Promise<void> {
  const id = randomId();
  if (kind !== "webhook") await change.db.deleteFrom("integrations").where("kind", "=", kind).execute();
  await change.db
    .insertInto("integrations")
    .values({ id, kind, sealed: change.vault.wrap(Buffer.from(JSON.stringify(settings)), id) })
    .execute();
  await change.audit(actor, "integration.added", {
    kind,
    ...("url" in settings && { host: new URL(settings.url).host }),
  });
}

export async function removeIntegration(change: Change, actor: string, id: string): Promise<void> {
  const removed = await change.db.deleteFrom("integrations").where("id", "=", id).returning("kind").executeTakeFirst();
  await change.db.deleteFrom("deliveries").where("integration_id", "=", id).execute();
  if (removed) await change.audit(actor, "integration.removed", removed);
}
