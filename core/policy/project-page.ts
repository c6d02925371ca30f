import { unescape as percentDecoded } from "node:querystring";
import { DocketError } from "../errors";
import { normaliseName } from "./distributions";
import type { FileFacts } from "./judge";
import { unixTime } from "./times";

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
