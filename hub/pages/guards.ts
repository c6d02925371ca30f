import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { Ctx, Env, Hub } from "../context";
import type { Role } from "../db/schema";
import { atLeast } from "../domain/members";
import { memberOfSession, SESSION_LIFE } from "../domain/signing-in";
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
