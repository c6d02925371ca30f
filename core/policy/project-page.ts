import { codeOf, DocketError } from "../errors";
import { trustedAddress } from "../origin";
import type { Index } from "./config";
import { normaliseName } from "./distributions";
import type { FileFacts } from "./judge";
import { flagAt, type Table, tableAt, tablesAt, textAt, textsAt } from "./toml/tree";

export interface ListedFile extends FileFacts {
  yanked: boolean;
}

/** The files of a PEP 691 project page. */
export function filesInPage(text: string, name: string, origin: string): ListedFile[] {
  let page: { name?: unknown; files?: Record<string, unknown>[] } | null;
  try {
    page = JSON.parse(text);
  } catch {
    page = null;
  }
  if (!Array.isArray(page?.files) || page.files.some((file) => typeof file?.filename !== "string")) {
    throw new DocketError(
      `${origin} is not a project page in JSON (PEP 691). Save one with: curl -H "Accept: application/vnd.pypi.simple.v1+json"`,
    );
  }
  if (typeof page.name === "string" && normaliseName(page.name) !== name)
    throw new DocketError(`${origin} is the page of another project than ${name}.`);
  return page.files.map((file) => ({
    filename: file.filename as string,
    size: typeof file.size === "number" ? file.size : null,
    uploadedAt: /(?:Z|[+-]\d\d:\d\d)$/i.test(String(file["upload-time"]))
      ? Math.floor(Date.parse(String(file["upload-time"])) / 1000) || null
      : null,
    yanked: Boolean(file.yanked),
  }));
}

/** Only a credential written beside the address is used: a file must not name a variable or a path, and get its value. */
function authorizationFor(upstream: Table, url: URL): string | undefined {
  const [token, user = decodeURIComponent(url.username), password = decodeURIComponent(url.password)] = [
    "token",
    "username",
    "password",
  ].map((key) => textAt(upstream, key)?.value);
  return token
    ? `Bearer ${token}`
    : password
      ? `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`
      : undefined;
}

async function askUpstream(upstream: Table, name: string): Promise<ListedFile[] | undefined> {
  const url = new URL(`${textAt(upstream, "url")?.value.replace(/\/$/, "")}/${name}/`);
  const authorization = authorizationFor(upstream, url);
  if (authorization) trustedAddress(url.origin);
  const headers = { accept: "application/vnd.pypi.simple.v1+json", ...(authorization && { authorization }) };
  const response = await fetch(url.origin + url.pathname, { headers, signal: AbortSignal.timeout(30_000) }).catch(
    (error) => {
      throw new DocketError(
        `The upstream at ${url.origin} could not be reached (${codeOf(error.cause) ?? error.name}). A saved project page can stand in for it.`,
      );
    },
  );
  if (response.status === 404) return undefined;
  if (!response.ok)
    throw new DocketError(
      `The upstream at ${url.origin} answered ${response.status}. A saved project page can stand in for it.`,
    );
  return filesInPage(await response.text(), name, `The answer of ${url.origin}`);
}

/** Asks a cached index's upstreams for a project, in the order that Peryx would. */
export async function upstreamFiles({ table }: Index, name: string): Promise<ListedFile[]> {
  const upstreams = tablesAt(table, "upstream");
  const pin = [...(tableAt(table, "pins")?.entries.values() ?? [])].find(({ key }) => normaliseName(key) === name);
  const firstOnly =
    flagAt(table, "fallback") === false ||
    textsAt(table, "protected").some(({ value }) => normaliseName(value) === name);
  const asked = pin
    ? upstreams.filter((upstream) => textAt(upstream, "name")?.value === textAt(pin.table, pin.key)?.value)
    : upstreams.slice(0, firstOnly ? 1 : undefined);
  for (const upstream of asked) {
    const files = await askUpstream(upstream, name);
    if (files) return files;
  }
  return [];
}
