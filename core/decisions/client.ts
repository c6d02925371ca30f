import { codeOf, DocketError } from "../errors";
import { trustedAddress } from "../origin";
import { type DecisionPage, pageOf, type Query } from "./record";

export const TOKEN_USER = "__token__";

export interface Credential {
  user: string;
  secret: string;
}

export type FetchPage = (query: Query) => Promise<DecisionPage>;

function refusal(status: number, { user }: Credential, route: string | undefined): string {
  const index = route ? `the route "${route}"` : "all indexes";
  if (status === 400)
    return "Peryx did not understand the query (400). A filter may be too long, or the cursor out of date.";
  if (status === 401 && user === TOKEN_USER)
    return `Peryx did not accept the token for ${index} (401). The token must be declared on that very index, which is named by its route, not its name.`;
  if (status === 401) return "Peryx did not accept the user name and password (401).";
  if (status === 403)
    return `The credential may not read decisions for ${index} (403). A token needs the action "write" on the resource "*".`;
  if (status === 404)
    return `Peryx has nothing that this credential may read for ${index} (404). Give the route, not the name.`;
  if (status >= 500) return `Peryx failed to answer (${status}). Its own log says why.`;
  return `The server answered ${status}, which Peryx does not. A proxy or a redirect may be in the way.`;
}

/** Reads `GET /+policy/decisions`, from Peryx or from a hub. No error repeats the credential or the reply's body. */
export function decisionsAt(address: string, credential: Credential): FetchPage {
  const base = trustedAddress(address);
  const endpoint = `${base.origin}${base.pathname.replace(/\/(?:\+policy\/decisions)?$/, "")}/+policy/decisions`;
  const authorization = `Basic ${Buffer.from(`${credential.user}:${credential.secret}`).toString("base64")}`;
  return async (query) => {
    const parameters = new URLSearchParams(
      Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    );
    const response = await fetch(`${endpoint}?${parameters}`, {
      headers: { authorization },
      redirect: "manual",
      signal: AbortSignal.timeout(15_000),
    }).catch((error) => {
      throw new DocketError(`Peryx at ${base.origin} could not be reached (${codeOf(error.cause) ?? error.name}).`);
    });
    if (!response.ok) throw new DocketError(refusal(response.status, credential, query.repository));
    return pageOf(await response.json().catch(() => undefined));
  };
}
