import { createHmac } from "node:crypto";
import { createRoute, type OpenAPIHono } from "@hono/zod-openapi";
import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { API, type Severity } from "../../core/protocol/terms";
import type { Env, Hub } from "../context";
import { openCase } from "../domain/incidents";
import { integrationsOf } from "../integrations/stored";
import { largestBody } from "../limits";
import { Refusal } from "../refusal";
import { sameSecret } from "../vault";
import { json, REFUSALS, reply } from "./shapes";

const Frame = z.object({
  filename: z.string().nullish(),
  abs_path: z.string().nullish(),
  lineno: z.int().nullish(),
  in_app: z.boolean().nullish(),
});
const Stack = z.object({ frames: z.array(Frame.nullable()).nullish() }).nullish();
const Event = z.object({
  event_id: z.string().max(100),
  project: z.union([z.number(), z.string()]),
  level: z.string().nullish(),
  release: z.string().nullish(),
  stacktrace: Stack,
  exception: z.object({ values: z.array(z.object({ stacktrace: Stack }).nullable()).nullish() }).nullish(),
});
/** An issue alert has `event`, and the error resource has `error`. Other resources have neither, and are acknowledged. */
const Alert = z.object({ data: z.object({ event: Event.optional(), error: Event.optional() }) });

const SEVERITIES = new Map<unknown, Severity>([
  ["fatal", "critical"],
  ["error", "high"],
  ["warning", "medium"],
]);

/** Frames run from the oldest call to the newest, so the last one in the app's own code is where it failed. */
function placeOf({ exception, stacktrace, release }: z.infer<typeof Event>): {
  commit?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
} {
  const frames = [stacktrace, ...(exception?.values ?? []).map((value) => value?.stacktrace)]
    .flatMap((stack) => stack?.frames ?? [])
    // A name such as <anonymous> is not a file.
    .filter((each) => each?.lineno && /^[^<]/.test(each.filename || each.abs_path || ""));
  const frame = frames.findLast((each) => each?.in_app) ?? frames.at(-1);
  const file = (frame?.filename || frame?.abs_path)?.replace(/^\w+:\/\/[^/]*|[?#\0].*/gs, "").slice(-1000);
  // A release is often named by its commit. Alone it says where the code stood, and not which change is at fault.
  return file && frame?.lineno
    ? {
        file,
        line: Math.min(Math.abs(frame.lineno), 1e9),
        commit: /(?:^|[@+])([0-9a-f]{40})$/.exec(release ?? "")?.[1],
      }
    : {};
}

export function sentryApi(app: OpenAPIHono<Env>, { store }: Hub): void {
  const signed = createMiddleware<Env>(async (c, next) => {
    const [sentry] = await integrationsOf(store, "sentry");
    const expected =
      sentry &&
      createHmac("sha256", sentry.secret)
        .update(Buffer.from(await c.req.arrayBuffer()))
        .digest("hex");
    if (!expected || !sameSecret(expected, c.req.header("sentry-hook-signature") ?? ""))
      throw new Refusal(401, "Sentry-Hook-Signature does not match the integration's client secret.");
    await next();
  });

  app.openapi(
    createRoute({
      method: "post",
      path: `${API}/sentry`,
      summary: "Open a case from a Sentry issue alert",
      security: [{ sentry: [] }],
      middleware: [largestBody(2 << 20, "2 MiB"), signed] as const,
      request: { body: json(Alert, "The webhook of a Sentry integration.") },
      responses: {
        200: reply(
          z.object({ id: z.string().optional(), ignored: z.string().optional() }),
          "The case, or why there is none.",
        ),
        ...REFUSALS,
      },
    }),
    async (c) => {
      const { data } = c.req.valid("json");
      const event = data.event ?? data.error;
      if (!event) return c.json({ ignored: "It is not an alert about an event." }, 200);
      const repo = new Map(Object.entries((await integrationsOf(store, "sentry"))[0]?.repos ?? {})).get(
        String(event.project),
      );
      const place = placeOf(event);
      const outcome = await store.write(async (change) => {
        const first = await change.db
          .insertInto("alerts")
          .values({ id: event.event_id, at: change.now })
          .onConflict((conflict) => conflict.doNothing())
          .returning("id")
          .executeTakeFirst();
        if (!first) return { ignored: "This event was already counted." };
        if (repo && place.file)
          return {
            id: (await openCase(change, "Sentry", { ...place, repo, severity: SEVERITIES.get(event.level) ?? "low" }))
              .id,
          };
        // The delivery itself was sound, so this is said in the audit trail, where the team will look, and not by a status.
        const ignored = repo
          ? "The event has no stack frame with a file and a line."
          : `No repo is set for Sentry project ${event.project}.`;
        await change.audit("Sentry", "alert.ignored", { reason: ignored });
        return { ignored };
      });
      return c.json(outcome, 200);
    },
  );
}
