import type { Config, Slot } from "../config";
import { type Fix, type Report, type Rule, replaceWith } from "../rule";

const EXPECTED = {
  string: "a string",
  word: "a string",
  integer: "a whole number",
  boolean: "true or false",
  list: "a list",
  map: "a table",
  table: "a table",
};
const FOUND = {
  string: "a string",
  integer: "a number",
  float: "a decimal number",
  boolean: "true or false",
  datetime: "a bare date",
  array: "a list",
  table: "a table",
  invalid: "",
};

function fixFor(text: string, { value, type }: Slot): Fix | undefined {
  const written = text.slice(value.start, value.end);
  if (value.kind === "datetime" && type.kind === "string")
    return replaceWith(value, `"${written}"`, "Put it in quotes");
  if (value.kind !== "string") return undefined;
  if (type.kind === "list" && (type.of.kind === "string" || type.of.kind === "word"))
    return replaceWith(value, `[${written}]`, "Put it in a list");
  const bare = type.kind === "boolean" ? /^(?:true|false)$/ : type.kind === "integer" ? /^(?:0|[1-9]\d*)$/ : undefined;
  return bare?.test(value.value) ? replaceWith(value, value.value, "Remove the quotes") : undefined;
}

/** A value of another kind than its key takes. */
export const wrongType: Rule = {
  name: "wrong-type",
  severity: "error",
  check(config: Config, report: Report): void {
    for (const slot of config.mistyped) {
      const { entry, value, type } = slot;
      const headed = value.kind === "table" ? value.origin !== "inline" : value.kind === "array" && value.ofHeaders;
      const advice =
        headed && type.kind === "list"
          ? " Write its header in double brackets."
          : headed && type.kind === "table"
            ? " Write its header in single brackets."
            : "";
      report(
        value,
        `${value === entry.value ? "" : "Each entry of "}\`${entry.key}\` must be ${EXPECTED[type.kind]}, not ${FOUND[value.kind]}.${advice}`,
        fixFor(config.text, slot),
      );
    }
  },
};
