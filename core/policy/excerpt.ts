import type { Config } from "./config";
import { fieldIn } from "./schema/types";
import { isUnfinished, type Range, type Value } from "./toml/tree";

/** Package hosts and chat webhooks put tokens in a URL's path, so only the usual path of an index shows. */
const URL_PATH = /(?<=[\w\]])\/(?!(?:simple\/?)?["']$)(?<=(?:\/\/|\.).{1,256})/;

/**
 * The file's text with everything hidden that could be a secret, and every offset unchanged. It lists what may show:
 * known keys, and well-typed values of keys that are not secret. A mistyped key or a broken line can hold anything.
 */
export function maskedText({ text, fields, keys, mistyped, comments }: Config): string {
  const shown = new Uint8Array(text.length);
  const show = ({ start, end }: Range): void => void shown.fill(1, start, end);
  const wrong = new Set(mistyped.map(({ value }) => value));
  const showValue = (value: Value): void => {
    if (value.kind === "array") value.items.forEach(showValue);
    else if (
      value.kind !== "table" &&
      value.kind !== "invalid" &&
      !wrong.has(value) &&
      !(value.kind === "string" && /:.*@|\/.*\?|\n|=.*[^\d.*\s]{12}/.test(value.value))
    ) {
      const path = text.slice(value.start, value.end).search(URL_PATH);
      show({ start: value.start, end: path < 0 ? value.end : value.start + path });
    }
  };
  for (const entry of keys) {
    const field = fieldIn(fields.get(entry.table), entry.key);
    if (field || !isUnfinished(entry.value)) show(entry);
    if (field && !field.secret) showValue(entry.value);
    if (!field?.secret && /^(?:true|false)$/i.test(text.slice(entry.value.start, entry.value.end))) show(entry.value);
    if (
      field &&
      !field.secret &&
      wrong.has(entry.value) &&
      /^[\w .-]{0,16}$/.test(text.slice(entry.value.start + 1, entry.value.end - 1))
    )
      show(entry.value);
  }
  for (const { start } of comments) shown[start] = 1;
  return text.replace(/[^\s"'[\]{},=]/g, (letter, at: number) =>
    shown[at] || (letter === "." && shown[at - 1]) ? letter : "•",
  );
}
