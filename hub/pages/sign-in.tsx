import type { Hono } from "hono";
import { deleteCookie, getCookie } from "hono/cookie";
import type { JSX } from "hono/jsx/jsx-runtime";
import * as z from "zod";
import { sha256 } from "../../core/protocol/ids";
import type { Env, Hub } from "../context";
import { join, joiningTicket } from "../domain/joining";
import { atLeast } from "../domain/members";
import { checkPassword, hashPassword, openSession } from "../domain/signing-in";
import { Email, formOf, text } from "../fields";
import { Refusal } from "../refusal";
import { only, SESSION_COOKIE, signIn } from "./guards";
import { page } from "./layout";
import { Field } from "./parts";

const Password = z.string().min(12, "Use at least 12 characters.").max(500);

export const localPath = (next: string | undefined): string => (next && /^\/(?!\/)[\w/-]*$/.test(next) ? next : "/");

function SignInForm({
  hub,
  next,
  email,
  problem,
}: {
  hub: Hub;
  next: string;
  email?: string;
  problem?: string;
}): JSX.Element {
  if (hub.oidc) {
    return (
      <a class="button" href={`/oidc/start?${new URLSearchParams({ next })}`}>
        Sign in with {new URL(hub.oidc.issuer).host}
      </a>
    );
  }
  // With no action, the address keeps its fragment, so a link to a cycle survives signing in.
  return (
    <form method="post" class="card">
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      <input type="hidden" name="next" value={next} />
      <Field label="E-mail address" name="email" type="email" value={email} autocomplete="username" required />
      <Field label="Password" name="password" type="password" autocomplete="current-password" required />
      <button type="submit">Sign in</button>
    </form>
  );
}

export function signInPages(app: Hono<Env>, hub: Hub): void {
  const { store, limits } = hub;
  const assertBuiltIn = (): void => {
    if (hub.oidc) throw new Refusal(403, "This hub signs people in through its identity provider.");
  };

  app.get("/", only(hub, "member"), (c) => c.redirect(atLeast(c.var.member, "admin") ? "/cases" : "/me"));

  app.get("/sign-in", (c) => page(c, "Sign in", <SignInForm hub={hub} next={localPath(c.req.query("next"))} />));

  app.post("/sign-in", async (c) => {
    assertBuiltIn();
    const { email, password, next } = await formOf(c, {
      email: Email,
      password: z.string().max(500),
      next: z.string().optional(),
    });
    try {
      const member = await limits.attempt(
        c,
        email,
        async () =>
          (await checkPassword(store.db, email, password)) ??
          Promise.reject(new Refusal(401, "That e-mail address and password do not match.")),
      );
      signIn(c, hub, await store.write((change) => openSession(change, member)));
      return c.redirect(localPath(next), 303);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return page(
        c,
        "Sign in",
        <SignInForm hub={hub} next={localPath(next)} email={email} problem={error.message} />,
        error.status,
      );
    }
  });

  app.post("/sign-out", only(hub, "member"), async (c) => {
    await store.write((change) =>
      change.db
        .deleteFrom("sessions")
        .where("hash", "=", sha256(getCookie(c, SESSION_COOKIE) ?? ""))
        .execute(),
    );
    deleteCookie(c, SESSION_COOKIE);
    return c.redirect("/sign-in", 303);
  });

  // Looking at a link does not use it up, since chat programs fetch the links that they are shown.
  app.get("/join/:token", async (c) => {
    const token = c.req.param("token");
    const ticket = await limits.attempt(c, undefined, () => joiningTicket(store.db, store.now(), token));
    const title =
      ticket.kind === "reset"
        ? hub.oidc
          ? "Link your account"
          : "Set a new password"
        : ticket.email
          ? `Join ${(await store.team()).name}`
          : "Set up your team";
    return page(
      c,
      title,
      hub.oidc ? (
        <a class="button" href={`/oidc/start?${new URLSearchParams({ ticket: token })}`}>
          Continue with {new URL(hub.oidc.issuer).host}
        </a>
      ) : (
        <form method="post" class="card">
          {!ticket.email && <Field label="Team name" name="team" maxlength={100} required />}
          {ticket.kind === "invite" && (
            <Field label="Your name" name="name" maxlength={100} autocomplete="name" required />
          )}
          <Field
            label="E-mail address"
            name="email"
            type="email"
            value={ticket.email ?? ""}
            readonly={Boolean(ticket.email)}
            autocomplete="username"
            required
          />
          <Field
            label="Password"
            name="password"
            type="password"
            minlength={12}
            autocomplete="new-password"
            hint="At least 12 characters."
            required
          />
          <button type="submit">Continue</button>
        </form>
      ),
    );
  });

  app.post("/join/:token", async (c) => {
    assertBuiltIn();
    const token = c.req.param("token");
    const { kind } = await limits.attempt(c, undefined, () => joiningTicket(store.db, store.now(), token));
    const form = await formOf(c, {
      team: text(100).optional(),
      name: kind === "reset" ? z.string().default("") : text(100),
      email: Email,
      password: Password,
    });
    const password = await hashPassword(form.password);
    const session = await store.write(async (change) => {
      const ticket = await joiningTicket(change.db, change.now, token);
      if (!ticket.email && form.team) change.team.name = form.team;
      return openSession(
        change,
        await join(change, ticket, { name: form.name, email: form.email, password, oidc_subject: null }),
      );
    });
    signIn(c, hub, session);
    return c.redirect("/", 303);
  });
}
