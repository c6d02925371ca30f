import { generateKeyPairSync, randomBytes } from "node:crypto";
import Provider from "oidc-provider";
import { expect, test } from "vitest";
import { firstOwnerToken, resetToken } from "../../hub/domain/joining";
import { listen } from "../support/loopback";
import { ORIGIN, Team } from "../support/team";

const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

/** A real provider. A login is an account's subject, and `accounts` has the claims that differ from the usual. */
async function start({ secret = `${randomBytes(16).toString("base64")} :+%`, accounts = {} } = {}) {
  const { server, url } = await listen();
  const client = secret ? { client_secret: secret } : { token_endpoint_auth_method: "none" };
  const provider = new Provider(url, {
    clients: [{ client_id: "docket", redirect_uris: [`${ORIGIN}/oidc/callback`], ...client }],
    jwks: { keys: [KEY] },
    cookies: { keys: [randomBytes(16).toString("hex")] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        name: `Name of ${sub}`,
        email: `${sub}@Example.com`,
        email_verified: true,
        ...accounts[sub],
      }),
    }),
  });
  server.on("request", provider.callback());
  const team = await Team.start({
    DOCKET_OIDC_ISSUER: url,
    DOCKET_OIDC_CLIENT_ID: "docket",
    DOCKET_OIDC_CLIENT_SECRET: secret,
  });

  /** Follows a sign-in as a browser would, from a page of the hub to the page where it ends. */
  async function signIn(login, from = "/sign-in?next=/me", alter = (address) => address) {
    const jar = new Map();
    const go = async (address, form) => {
      const response = await (address.startsWith(ORIGIN) ? team.fetch : fetch)(alter(address, jar), {
        redirect: "manual",
        headers: { cookie: [...jar.values()].join("; ") },
        ...(form && { method: "POST", body: new URLSearchParams(form) }),
      });
      for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
      const location = response.headers.get("location");
      if (location) return go(new URL(location, address).href);
      const html = await response.text();
      const prompt = /name="prompt" value="(\w+)"/.exec(html)?.[1];
      if (prompt) return go(address, { prompt, login, password: "any" });
      const button = /href="(\/oidc\/start[^"]*)"/.exec(html)?.[1];
      return button ? go(ORIGIN + button) : `${response.status} ${new URL(address).pathname} ${html}`;
    };
    return go(new URL(from, ORIGIN).href);
  }
  return { team, signIn, server };
}

const invite = (team, email, role) => team.owner.shownOnce("/invitations", { email, role });

test.each([
  ["with a secret", {}],
  ["with none", { secret: "" }],
])("a client %s lets in members and the invited, and nobody else", async (_name, options) => {
  const { team, signIn } = await start(options);
  expect(await signIn("owner")).toMatch(/^200 \/me /);
  expect(await team.actions()).toContain("member.identity-linked");
  expect(await signIn("ada")).toMatch(/^403 .*not a member/s);
  await invite(team, "ada@example.com", "admin");
  expect(await signIn("ada", "/cases")).toMatch(/^200 \/cases .*Name of ada/s);
  const { id } = await team.store.db.selectFrom("members").select("id").where("role", "=", "admin").executeTakeFirst();
  await team.owner.visit(`/team/${id}/remove`, {});
  expect(await signIn("ada")).toMatch(/^403/);
  await expect(team.owner.visit("/sign-in", { email: "owner@example.com", password: "x" })).rejects.toThrow("provider");
});

test("the first owner's link works through the provider", async () => {
  const { team, signIn } = await start();
  await team.store.db.deleteFrom("members").execute();
  expect(await signIn("first", `/join/${await firstOwnerToken(team.store)}`)).toMatch(/^200 \/cases .*Settings/s);
});

test("an unverified or reassigned address takes over nobody, and a link stands in for it", async () => {
  const { team, signIn } = await start({
    accounts: {
      unverified: { email: "owner@example.com", email_verified: false },
      successor: { email: "owner@example.com" },
      bob: { email_verified: undefined },
    },
  });
  expect(await signIn("unverified")).toMatch(/^403/);
  await signIn("owner");
  expect(await signIn("successor")).toMatch(/^403/);
  const link = await invite(team, "bob@example.com", "member");
  expect(await signIn("bob")).toMatch(/^403/);
  expect(await signIn("bob", link)).toMatch(/^200 \/me /);
  expect(await signIn("bob")).toMatch(/^200 \/me /);
  const token = await team.store.write((change) => resetToken(change, "owner@example.com"));
  expect(await signIn("successor", `/join/${token}`)).toMatch(/^200 \/cases /);
  expect(await signIn("owner")).toMatch(/^403/);
});

test("a callback with another state, or that this browser did not start, signs nobody in", async () => {
  const { team, signIn } = await start();
  const before = await team.actions();
  const otherState = (address) => (address.includes("/callback?") ? address.replace("state=", "state=x") : address);
  expect(await signIn("owner", undefined, otherState)).toMatch(/^401/);
  await expect(team.owner.visit("/oidc/callback?code=a&state=b")).rejects.toThrow("not started here");
  expect(await team.actions()).toEqual(before);
});

test("a provider that does not answer is named", async () => {
  const { signIn, server } = await start();
  server.removeAllListeners("request").on("request", (_request, response) => response.writeHead(503).end());
  expect(await signIn("owner")).toMatch(/^502 .*did not answer/s);
});
