import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Ctx } from "../context";
import type { Member, Role } from "../db/schema";
import { atLeast } from "../domain/members";

const NAVIGATION: readonly [path: string, label: string, role: Role][] = [
  ["/cases", "Cases", "admin"],
  ["/me", "My page", "member"],
  ["/team", "Team", "admin"],
  ["/audit", "Audit trail", "admin"],
  ["/settings", "Settings", "owner"],
];

function Header({ member, path }: { member: Member | undefined; path: string }): JSX.Element {
  return (
    <header>
      <a class="brand" href="/">
        <img src="/assets/icon.svg" alt="" width="24" height="24" />
        Docket
      </a>
      {member && (
        <>
          <nav aria-label="Main">
            {NAVIGATION.filter(([, , role]) => atLeast(member, role)).map(([to, label]) => (
              <a href={to} aria-current={path.startsWith(to) ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <form method="post" action="/sign-out">
            <span class="quiet">{member.name}</span>
            <button type="submit" class="plain">
              Sign out
            </button>
          </form>
        </>
      )}
    </header>
  );
}

export function page(
  c: Ctx,
  title: string,
  content: Child,
  status: ContentfulStatusCode = 200,
): Response | Promise<Response> {
  const member: Member | undefined = c.var.member;
  return c.html(
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · Docket`}</title>
          <link rel="icon" href="/assets/icon.svg" />
          <link rel="stylesheet" href="/assets/hub.css" />
        </head>
        <body>
          <Header member={member} path={c.req.path} />
          <main class={member ? undefined : "narrow"}>
            <h1>{title}</h1>
            {content}
          </main>
        </body>
      </html>
    </>,
    status,
  );
}
