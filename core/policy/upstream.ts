import { unescape as percentDecoded } from "node:querystring";
import { codeOf, DocketError } from "../errors";
import { trustedAddress } from "../origin";
import type { Index } from "./config";
import { normaliseName } from "./distributions";
import { filesInHtml, filesInPage, type ListedFile } from "./project-page";
import { flagAt, type Table, tableAt, tablesAt, textAt, textsAt } from "./toml/tree";

/** Only a credential written beside the address is used: a file must not name a variable or a path, and get its value. */
function authorizationFor(upstream: Table, url: URL): string | undefined {
  const [token, user, password] = ["token", "username", "password"].map((key) => textAt(upstream, key)?.value);
  const basic = (pair: string): string => `Basic ${Buffer.from(pair).toString("base64")}`;
  if (token) return `Bearer ${token}`;
  if (user !== undefined && password !== undefined) return basic(`${user}:${password}`);
  return url.username || url.password ? basic(percentDecoded(`${url.username}:${url.password}`)) : undefined;
}

const ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01";
/** The editor offers to open a saved page after any failure that says "project page". */
const STAND_IN = "Save the project page, and give it to `docket why --page`.";
const SERVER_CREDENTIALS = ["token_file", "token_env", "password_file", "password_env", "credential_exec"];

/** Why an answer of this upstream may not be the one that Peryx gets. */
function withoutCredential(upstream: Table): string | undefined {
  const key = SERVER_CREDENTIALS.find((each) => upstream.entries.has(each));
  return key && `Docket does not use \`${key}\`, so it asked "${textAt(upstream, "name")?.value}" without signing in.`;
}

async function askUpstream(upstream: Table, name: string): Promise<ListedFile[] | undefined> {
  const url = new URL(`${textAt(upstream, "url")?.value.replace(/\/$/, "")}/${name}/`);
  const authorization = authorizationFor(upstream, url);
  if (authorization) trustedAddress(url.origin);
  const headers = { accept: ACCEPT, ...(authorization && { authorization }) };
  const unreachable = (error: Error): never => {
    throw new DocketError(
      `The upstream at ${url.origin} could not be reached (${codeOf(error.cause) ?? error.name}). ${STAND_IN}`,
    );
  };
  const signal = AbortSignal.timeout(30_000);
  const response = await fetch(url.origin + url.pathname, { headers, signal }).catch(unreachable);
  if (response.status === 404) return undefined;
  if (!response.ok)
    throw new DocketError(
      [`The upstream at ${url.origin} answered ${response.status}.`, withoutCredential(upstream), STAND_IN]
        .filter(Boolean)
        .join(" "),
    );
  const text = await response.text().catch(unreachable);
  return /^[^;]*html/i.test(response.headers.get("content-type") ?? "")
    ? filesInHtml(text)
    : filesInPage(text, name, `The answer of ${url.origin}`);
}

/** Asks a cached index's upstreams for a project, in the order that Peryx would. The notes say what limits the answer. */
export async function upstreamFiles(
  { table, name: cache }: Index,
  name: string,
): Promise<{ files: ListedFile[]; notes: string[] }> {
  const upstreams = tablesAt(table, "upstream");
  const pin = [...(tableAt(table, "pins")?.entries.values() ?? [])].find(({ key }) => normaliseName(key) === name);
  const firstOnly =
    flagAt(table, "fallback") === false ||
    textsAt(table, "protected").some(({ value }) => normaliseName(value) === name);
  const asked = pin
    ? upstreams.filter((upstream) => textAt(upstream, "name")?.value === textAt(pin.table, pin.key)?.value)
    : upstreams.slice(0, firstOnly ? 1 : undefined);
  const notes: string[] = [];
  if (asked.length < upstreams.length) {
    const key = pin ? "pins" : flagAt(table, "fallback") === false ? "fallback" : "protected";
    notes.push(
      `Because of \`${key}\`, "${cache}" asks only its upstream "${textAt(asked[0], "name")?.value}" for ${name}.`,
    );
  }
  for (const upstream of asked) {
    const files = await askUpstream(upstream, name);
    if (files) return { files, notes };
    const anonymous = withoutCredential(upstream);
    if (anonymous) notes.push(`${anonymous} It may hide ${name} for that reason.`);
  }
  return { files: [], notes };
}
