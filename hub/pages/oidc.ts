import type { Hono } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import * as client from "openid-client";
import type { Env, Hub, OidcOptions } from "../context";
import type { Member } from "../db/schema";
import { join, joiningTicket } from "../domain/joining";
import { activeMember, actorOf } from "../domain/members";
import { openSession } from "../domain/signing-in";
import { found, Refusal } from "../refusal";
import type { Change } from "../store";
import { signIn } from "./guards";
import { localPath } from "./sign-in";

const COOKIE = "docket_oidc";

interface Identity {
  subject: string;
  name: string;
  email: string;
  verified: boolean;
}

/** The provider says who someone is. Only an invitation, or being a member already, lets them in. */
async function admit(
  change: Change,
  { subject, name, email, verified }: Identity,
  token: string | undefined,
): Promise<Member> {
  const { db, now } = change;
  const known = await activeMember(db, "oidc_subject", subject);
  if (known) return known;
  const ticket = token ? await joiningTicket(db, now, token) : undefined;
  const existing =
    ticket?.kind === "reset"
      ? await activeMember(db, "id", ticket.member_id ?? "")
      : verified
        ? await activeMember(db, "email", email)
        : undefined;
  // An address can be reassigned, so it only ever links a member who has no identity at this provider yet.
  if (existing && (ticket?.kind === "reset" || !existing.oidc_subject?.startsWith(`${subject.split(" ")[0]} `))) {
    if (ticket?.kind === "reset") await join(change, ticket, { ...existing, password: null });
    await db.updateTable("members").set({ oidc_subject: subject }).where("id", "=", existing.id).execute();
    await change.audit(actorOf(existing), "member.identity-linked", { subject });
    return existing;
  }
  const invitation =
    ticket ??
    (verified
      ? await db
          .selectFrom("tickets")
          .selectAll()
          .where("kind", "=", "invite")
          .where("email", "=", email)
          .where("expires_at", ">", now)
          .executeTakeFirst()
      : undefined);
  if (!invitation || existing)
    throw new Refusal(403, "You are not a member of this team. Ask an owner for an invite link.");
  if (!email && !invitation.email)
    throw new Refusal(403, "The identity provider gave no e-mail address. Allow the hub the email scope.");
  return join(change, invitation, { name, email, password: null, oidc_subject: subject });
}

/** Sign-in by OpenID Connect: the code flow, with PKCE, state and nonce. */
export function oidcPages(app: Hono<Env>, hub: Hub): void {
  const { store, limits } = hub;
  const redirectUri = `${hub.publicUrl}/oidc/callback`;
  const cookieKey = store.vault.seal("oidc cookie");
  let discovered: client.Configuration | undefined;

  async function provider(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret }: OidcOptions = found(hub.oidc, "page");
    const execute = issuer.startsWith("http:") ? [client.allowInsecureRequests] : [];
    discovered ??= await client
      .discovery(
        new URL(issuer),
        clientId,
        undefined,
        clientSecret ? client.ClientSecretBasic(clientSecret) : client.None(),
        { execute, timeout: 10 },
      )
      .catch(() => {
        throw new Refusal(502, `The identity provider at ${issuer} did not answer as one.`);
      });
    return discovered;
  }

  app.get("/oidc/start", async (c) => {
    const configuration = await provider();
    const flow = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
      next: localPath(c.req.query("next")),
      ticket: c.req.query("ticket")?.slice(0, 100),
    };
    await setSignedCookie(c, COOKIE, JSON.stringify(flow), cookieKey, {
      httpOnly: true,
      sameSite: "Lax",
      secure: redirectUri.startsWith("https:"),
      path: "/oidc",
      maxAge: 600,
    });
    const challenge = {
      code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: "S256",
    };
    return c.redirect(
      client.buildAuthorizationUrl(configuration, {
        redirect_uri: redirectUri,
        scope: "openid email profile",
        state: flow.state,
        nonce: flow.nonce,
        ...challenge,
      }).href,
    );
  });

  app.get("/oidc/callback", async (c) => {
    const configuration = await provider();
    const stored = await getSignedCookie(c, cookieKey, COOKIE);
    deleteCookie(c, COOKIE, { path: "/oidc" });
    if (!stored) throw new Refusal(400, "This sign-in was not started here, or took over ten minutes. Start again.");
    const { state, nonce, verifier, next, ticket } = JSON.parse(stored);
    const session = await limits.attempt(c, undefined, async () => {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client
        .authorizationCodeGrant(configuration, new URL(redirectUri + new URL(c.req.url).search), checks)
        .catch((error) => {
          throw new Refusal(401, `The identity provider did not sign you in (${error.error ?? error.code}).`);
        });
      const token = tokens.claims() as client.IDToken;
      const claims = token.email
        ? token
        : await client.fetchUserInfo(configuration, tokens.access_token, token.sub).catch(() => {
            throw new Refusal(502, "The identity provider did not say who you are. Try again.");
          });
      const email = String(claims.email ?? "").toLowerCase();
      const identity = {
        subject: `${token.iss} ${token.sub}`,
        name: String(claims.name || email || token.sub).slice(0, 100),
        email,
        verified: claims.email_verified === true,
      };
      return store.write(async (change) => openSession(change, await admit(change, identity, ticket)));
    });
    signIn(c, hub, session);
    return c.redirect(next, 303);
  });
}
