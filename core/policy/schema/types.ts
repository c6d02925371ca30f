import type { Table } from "../toml/tree";

export type Role = "virtual" | "cached" | "hosted";
export type Ecosystem = "pypi" | "oci";

export type Type =
  | { kind: "string"; problem?: ((text: string) => string | undefined) | undefined; suggestions?: readonly string[] }
  | { kind: "integer"; least: number; most: number }
  | { kind: "boolean"; or?: string }
  | { kind: "word"; words: readonly string[] }
  | { kind: "list"; of: Type; filled?: boolean }
  | { kind: "map"; of: Type }
  | { kind: "table"; fields: Fields | ((table: Table, ecosystem: Ecosystem) => Fields); open?: boolean };

export interface Field {
  type: Type;
  doc: string;
  required?: boolean;
  /** Never shown in an excerpt. */
  secret?: boolean;
  /** The roles under which it does anything, for completion. */
  roles?: readonly Role[];
  /** Its strings name indexes. */
  namesIndex?: boolean;
}

export type Fields = Readonly<Record<string, Field>>;

/** A key from a file may be one that every object has, such as `constructor`. */
export const fieldIn = (fields: Fields | undefined, key: string): Field | undefined =>
  fields && Object.hasOwn(fields, key) ? fields[key] : undefined;

export const LARGEST = 2 ** 63;

export const text = (problem?: (text: string) => string | undefined): Type => ({ kind: "string", problem });
export const integer = (least = 0, most = LARGEST): Type => ({ kind: "integer", least, most });
export const oneOf = (...words: string[]): Type => ({ kind: "word", words });
export const listOf = (of: Type, filled = false): Type => ({ kind: "list", of, filled });
export const table = (fields: Extract<Type, { kind: "table" }>["fields"]): Type => ({ kind: "table", fields });

export const TEXT: Type = text();
export const TEXTS: Type = listOf(TEXT);
export const FLAG: Type = { kind: "boolean" };
export const COUNT: Type = integer();
export const POSITIVE: Type = integer(1);
export const U32 = 2 ** 32 - 1;
export const FILLED: Type = text((value) => (value ? undefined : "It must not be empty."));
export const NOT_BLANK: Type = text((value) => (value.trim() ? undefined : "It must not be blank."));
export const ANY_URL: Type = text((value) =>
  URL.canParse(value) ? undefined : "It must be a whole URL, with its scheme.",
);

/** An address with nothing in it that a log should not hold. */
export const plainUrl = (...schemes: string[]): Type =>
  text((value) => {
    if (!URL.canParse(value) || !schemes.includes(new URL(value).protocol.slice(0, -1)))
      return `It must be an ${schemes.join(" or ")} URL.`;
    const { username, password } = new URL(value);
    return username || password || /[?#]/.test(value)
      ? "It must have no user name, password, query or fragment."
      : undefined;
  });

export const LONG_SECRET: Type = text((value) =>
  Buffer.byteLength(value) >= 32 && value.trim() ? undefined : "It must be at least 32 bytes long.",
);

export const field = (type: Type, doc: string, more?: Omit<Field, "type" | "doc">): Field => ({ type, doc, ...more });
export const required = (type: Type, doc: string, more?: Omit<Field, "type" | "doc">): Field => ({
  type,
  doc,
  required: true,
  ...more,
});

/** A secret, and its forms that keep it out of the file. Those are read on the server, so they are not checked here. */
export function secretForms(name: string, type: Type, what: string, ...forms: ("file" | "env")[]): Fields {
  const elsewhere = {
    file: field(TEXT, `A file on the server that holds ${what}.`),
    env: field(NOT_BLANK, `An environment variable on the server that holds ${what}.`),
  };
  return {
    [name]: field(type, `${what[0]?.toUpperCase()}${what.slice(1)}, written in this file.`, { secret: true }),
    ...Object.fromEntries(forms.map((form) => [`${name}_${form}`, elsewhere[form]])),
  };
}
