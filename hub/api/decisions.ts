import { createRoute, type OpenAPIHono } from "@hono/zod-openapi";
import { createMiddleware } from "hono/factory";
import { auth } from "hono/utils/basic-auth";
import * as z from "zod";
import { TOKEN_USER } from "../../core/decisions/client";
import { STATES } from "../../core/decisions/record";
import { sha256 } from "../../core/protocol/ids";
import type { Env, Hub } from "../context";
import { Refusal } from "../refusal";
import { REFUSALS, reply } from "./shapes";

const Filter = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= 512, "It is over 512 bytes.")
  .optional();
const Whole = z
  .string()
  .regex(/^-?\d{1,15}$/, "It must be a whole number.")
  .transform(Number)
  .optional();
const Text = z.string().nullable();

const Page = z.object({
  decisions: z.array(
    z.object({
      id: z.string(),
      repository: z.string(),
      resource: z.string(),
      group: Text,
      artifact: Text,
      source: Text,
      action: z.string(),
      state: z.enum(STATES),
      rule: Text,
      reason: Text,
      evaluated_at_unix: z.int(),
      input_generation: z.object({ repository: z.int(), catalog: z.int(), policy: z.int() }),
      next_eligible_at_unix: z.int().nullable(),
      fresh: z.boolean(),
      fresh_confirmed_at_unix: z.int().nullable(),
    }),
  ),
  next_cursor: Text,
});

/** Peryx's decisions endpoint, for tokens that can do nothing else. */
export function decisionsApi(app: OpenAPIHono<Env>, { store, peryx }: Hub): void {
  const token = createMiddleware<Env>(async (c, next) => {
    const given = auth(c.req.raw);
    const row =
      given?.username === TOKEN_USER &&
      (await store.db
        .selectFrom("api_tokens")
        .select("repository")
        .where("hash", "=", sha256(given.password))
        .where("scope", "=", "decisions")
        .executeTakeFirst());
    c.header("cache-control", "no-store");
    if (!row || row.repository !== c.req.query("repository")) {
      c.header("www-authenticate", 'Basic realm="docket"');
      throw new Refusal(401, "This needs a token for that repository, as the password of the user __token__.");
    }
    await next();
  });

  app.openapi(
    createRoute({
      method: "get",
      path: "/+policy/decisions",
      summary: "Recorded policy decisions, newest first",
      security: [{ decisions: [] }],
      middleware: token,
      request: {
        query: z.object({
          repository: z.string(),
          resource: Filter,
          state: z.enum(STATES).optional(),
          rule: Filter,
          source: Filter,
          from: Whole,
          to: Whole,
          limit: Whole,
          cursor: z.string().max(600).optional(),
        }),
      },
      responses: { 200: reply(Page, "A page."), ...REFUSALS },
    }),
    async (c) => c.json(await peryx.query(c.req.valid("query").repository, c.req.valid("query")), 200),
  );
}
