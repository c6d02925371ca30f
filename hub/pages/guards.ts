import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { LONGEST_REASON } from "../../core/protocol/terms";
import { invalid } from "../api/shapes";
import type { Ctx, Env, Hub } from "../context";
import type { Role } from "../db/schema";
import { atLeast, memberOfSession, SESSION_LIFE } from "../domain/members";
import { Refusal } from "../refusal";

export const SESSION_COOKIE = "docket_session";

export function signIn(c: Ctx, hub: Hub, token: string): void {
  setCookie(c, SESSION_COOKIE, token, {
    httpOnly: true,
    sameSite: "Lax",
    secure: hub.publicUrl.startsWith("https:"),
    path: "/",
    maxAge: SESSION_LIFE / 1000,
  });
}

/** Lets through a signed-in member of at least this role. */
export function only(hub: Hub, role: Role): MiddlewareHandler<Env> {
  return async (c, next) => {
    const token = getCookie(c, SESSION_COOKIE);
    const member = token ? await memberOfSession(hub.store, token) : undefined;
    if (!member) {
      if (c.req.method === "GET" && c.req.header("accept") !== "application/json")
        return c.redirect(`/sign-in?${new URLSearchParams({ next: c.req.path })}`);
      throw new Refusal(401, "Sign in first.");
    }
    c.set("member", member);
    if (!atLeast(member, role))
      throw new Refusal(403, role === "owner" ? "Only an owner can do this." : "Only owners and admins can do this.");
    await next();
  };
}

/** A field left empty counts as absent. */
export function fieldsOf<Shape extends z.ZodRawShape>(
  given: Record<string, unknown>,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const result = z
    .object(shape)
    .safeParse(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "")), {
      error: (issue) => (issue.input === undefined ? "Fill this in." : undefined),
    });
  if (!result.success) throw invalid(result.error);
  return result.data;
}

export const formOf = async <Shape extends z.ZodRawShape>(c: Ctx, shape: Shape): Promise<z.infer<z.ZodObject<Shape>>> =>
  fieldsOf(await c.req.parseBody().catch(() => Promise.reject(new Refusal(400, "That is not a form."))), shape);

export const text = (most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1, "Fill this in.")
    .max(most)
    .regex(/^[^\0]*$/, "A NUL character is not text.");
export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(320)
  .regex(/^[^\s@\0]+@[^\s@\0]+$/, "That is not an e-mail address.");
export const Reason = text(LONGEST_REASON);
export const Page = z.coerce.number().int().min(1).max(100_000).default(1);

export const linesOf = (typed: string | undefined): string[] =>
  (typed ?? "")
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter(Boolean);
