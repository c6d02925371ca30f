import { createHmac } from "node:crypto";
import { incidentName } from "../../core/protocol/terms";
import { HOUR, MINUTE } from "../../core/words";
import type { Hub } from "../context";
import type { Tables } from "../db/schema";
import type { Notice } from "../domain/notifications";
import { STATE_WORDS } from "../domain/state-words";
import { type Integrations, integrationsOf } from "./stored";

const PAUSES = [15_000, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR, 12 * HOUR];

/** Slack reads these three as the start of a mention or a link. */
const slackText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function bodyFor(format: Integrations["webhook"]["format"], notice: Notice, publicUrl: string): string {
  const { type, developer, asker, incidentId, repo } = notice;
  const waiting = type === "ask.waiting";
  const url = `${publicUrl}${waiting ? "/me" : `/cases/${incidentId}`}`;
  const subject = `the transcript behind ${incidentName(incidentId)} in ${repo}`;
  const state = STATE_WORDS[type.slice(4) as keyof typeof STATE_WORDS].toLowerCase();
  const text = waiting
    ? `${developer.name}: ${asker ?? "your team"} asks for ${subject}. Answer in your editor.`
    : `${asker ?? "Team"}: the request to ${developer.name} for ${subject} is now ${state}.`;
  return JSON.stringify(
    format === "slack" ? { text: `${slackText(text)} ${url}`, mrkdwn: false } : { ...notice, text, url },
  );
}

/** Signed as the Standard Webhooks specification describes. Gives the status, or 0 if there was none. */
async function post(hook: Integrations["webhook"], id: string, body: string, now: number): Promise<number> {
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac("sha256", Buffer.from(hook.secret.slice("whsec_".length), "base64"))
    .update(`${id}.${timestamp}.${body}`)
    .digest("base64");
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  const response = await fetch(hook.url, {
    method: "POST",
    body,
    headers,
    redirect: "manual",
    signal: AbortSignal.timeout(10_000),
  }).catch(() => undefined);
  await response?.body?.cancel().catch(() => undefined);
  return response?.status ?? 0;
}

/** Sends what is due. A delivery is claimed by moving its next attempt, so no two instances send it at once and a crash only delays it. */
export async function deliverWebhooks({ store, publicUrl, log }: Hub): Promise<void> {
  const due = await store.db
    .selectFrom("deliveries")
    .selectAll()
    .where("due_at", "<=", store.now())
    .orderBy("due_at")
    .limit(20)
    .execute();
  const hooks = due.length ? await integrationsOf(store, "webhook") : [];
  const attempt = async ({ id, integration_id, body, attempts }: Tables["deliveries"]): Promise<void> => {
    const next = { attempts: attempts + 1, due_at: store.now() + (PAUSES[attempts] ?? MINUTE) };
    const claimed = await store.write(({ db }) =>
      db
        .updateTable("deliveries")
        .set(next)
        .where("id", "=", id)
        .where("attempts", "=", attempts)
        .returning("id")
        .executeTakeFirst(),
    );
    const hook = hooks.find((each) => each.id === integration_id);
    if (!claimed) return;
    const status = hook ? await post(hook, id, bodyFor(hook.format, JSON.parse(body), publicUrl), store.now()) : 200;
    const delivered = status >= 200 && status < 300;
    if (!delivered) log.warn({ delivery: id, status, attempts: next.attempts }, "webhook failed");
    if (!delivered && attempts < PAUSES.length) return;
    await store.write(async (change) => {
      await change.db.deleteFrom("deliveries").where("id", "=", id).execute();
      if (!delivered)
        await change.audit("the hub", "webhook.abandoned", { host: new URL(hook?.url ?? "").host, status });
    });
  };
  await Promise.all(due.map(attempt));
}
