import { unescape as percentDecoded } from "node:querystring";
import { codeOf, DocketError } from "../errors";
import { trustedAddress } from "../origin";
import type { Index } from "./config";
import { normaliseName } from "./distributions";
import type { FileFacts } from "./judge";
import { unixTime } from "./times";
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
  return page.files.map(({ filename, size = null, "upload-time": time = null, yanked }, at) => {
    const refused = (key: string, kind: string): DocketError =>
      new DocketError(`${origin} is a page that Peryx would refuse: files[${at}].${key} must be ${kind}.`);
    if (size !== null && !(typeof size === "number" && Number.isInteger(size) && size >= 0))
      throw refused("size", "a whole number of bytes, without quotes");
    if (time !== null && typeof time !== "string") throw refused("upload-time", "an RFC 3339 time, in quotes");
    return { filename: filename as string, size, uploadedAt: unixTime(time ?? ""), yanked: Boolean(yanked) };
  });
}

const COMMENT_OR_LINK = /<!--[\s\S]*?(?:-->|$)|<a(\s(?:"[^"]*"|'[^']*'|[^"'<>])*)>/gi;
const ATTRIBUTE = /([^\s"'=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;

/** Numeric references only: no named one stands for a character that is usual in a file's name or a time. */
const unescaped = (text: string): string =>
  text.replace(/&#(x[\da-f]{1,4}|\d{1,5});/gi, (_, code) => String.fromCodePoint(Number(`0${code}`)));

/** The files of a PEP 503 project page. As in Peryx, a file is named by its link's address, not by its text. */
export function filesInHtml(html: string): ListedFile[] {
  return [...html.matchAll(COMMENT_OR_LINK)].flatMap(([, written = ""]) => {
    const attributes = new Map(
      [...written.matchAll(ATTRIBUTE)].map(([, key = "", double, single, bare]) => [
        key.toLowerCase(),
        unescaped(double ?? single ?? bare ?? ""),
      ]),
    );
    const filename = attributes.get("href")?.split(/[?#]/, 1)[0]?.split("/").findLast(Boolean);
    if (!filename || filename === "..") return [];
    const size = attributes.get("data-size") ?? "";
    return {
      filename: percentDecoded(filename),
      size: /^\d+$/.test(size) ? Number(size) : null,
      uploadedAt: unixTime(attributes.get("data-upload-time") ?? ""),
      yanked: attributes.has("data-yanked"),
    };
  });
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

const ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01";
const STAND_IN = "Save the project's page, and give it to `docket why --page`.";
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
  const response = await fetch(url.origin + url.pathname, { headers, signal: AbortSignal.timeout(30_000) }).catch(
    (error) => {
      throw new DocketError(
        `The upstream at ${url.origin} could not be reached (${codeOf(error.cause) ?? error.name}). ${STAND_IN}`,
      );
    },
  );
  if (response.status === 404) return undefined;
  if (!response.ok)
    throw new DocketError(
      [`The upstream at ${url.origin} answered ${response.status}.`, withoutCredential(upstream), STAND_IN]
        .filter(Boolean)
        .join(" "),
    );
  const text = await response.text();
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
