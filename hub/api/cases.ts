import { createRoute, type OpenAPIHono } from "@hono/zod-openapi";
import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { sha256 } from "../../core/protocol/ids";
import { API, SEVERITIES } from "../../core/protocol/terms";
import { Id } from "../../core/protocol/wire";
import type { Env, Hub } from "../context";
import { openCase } from "../domain/incidents";
import { text } from "../fields";
import { largestBody } from "../limits";
import { Refusal } from "../refusal";
import { bearer, json, REFUSALS, reply } from "./shapes";

export const OPENING = {
  repo: text(500),
  severity: z.enum(SEVERITIES),
  commit: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[0-9a-f]{7,64}$/, "Give a hash of at least 7 characters.")
    .optional(),
  file: text(1000).optional(),
  line: z.int().min(1).max(1e9).optional(),
};

export const Opened = z.object({ id: Id, url: z.string(), timesSeen: z.int() });

export function casesApi(app: OpenAPIHono<Env>, { store, publicUrl }: Hub): void {
  const token = createMiddleware<Env>(async (c, next) => {
    const row = await store.db
      .selectFrom("api_tokens")
      .select("name")
      .where("hash", "=", sha256(bearer(c)))
      .where("scope", "=", "cases")
      .executeTakeFirst();
    if (!row) throw new Refusal(401, "That is not a token for opening cases.");
    c.set("tokenName", row.name);
    await next();
  });

  app.openapi(
    createRoute({
      method: "post",
      path: `${API}/cases`,
      summary: "Open a case, or count it once more",
      security: [{ token: [] }],
      middleware: [token, largestBody(16 << 10, "16 KiB")] as const,
      request: { body: json(z.strictObject(OPENING), "A commit, or a file and a line.") },
      responses: { 200: reply(Opened, "The case."), ...REFUSALS },
    }),
    async (c) => {
      const { id, times_seen } = await store.write((change) =>
        openCase(change, `token ${c.var.tokenName}`, c.req.valid("json")),
      );
      return c.json({ id, url: `${publicUrl}/cases/${id}`, timesSeen: times_seen }, 200);
    },
  );
}
