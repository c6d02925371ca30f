import { Random } from "../random";

/** Single inputs of about `bytes` characters, each made to provoke backtracking or repeated work. */
export function hostile(bytes: number): Record<string, string> {
  const random = new Random(1);
  const fill = (unit: string): string => unit.repeat(Math.ceil(bytes / unit.length)).slice(0, bytes);
  const varied = (unit: () => string): string => {
    const parts: string[] = [];
    for (let size = 0; size < bytes; size += (parts.at(-1) as string).length) parts.push(unit());
    return parts.join("");
  };
  const base64 = (text: string): string => Buffer.from(text).toString("base64");
  const edge = (word: string): string => `-----${word} PRIVATE KEY-----`;
  const units: Record<string, string> = {
    "one letter": "a",
    spaces: " ",
    "line breaks": "\n",
    quotes: '"',
    backslashes: "\\",
    "escaped quotes": '\\"',
    digits: "4",
    "dotted digits": "1.",
    "grouped digits": "4111 ",
    "colon digits": "2001:",
    "percent signs": "%25",
    "short encoded words": "%41 ",
    "colour codes": "\x1b[0m",
    "at signs": "a@a.",
    keywords: "password",
    assignments: "password=",
    "quoted assignments": 'token:"',
    elements: "<key>",
    sentences: "password is ",
    "token prefixes": "sk-",
    "JWT starts": "-eyJ",
    "URL starts": "://a:",
    cookies: "cookie:a=",
    bearers: "authorization:",
    flags: "mysql -p",
    echoes: "echo ",
    "home paths": " /home/ab",
    "key headers": `${edge("BEGIN")}\n`,
    "key footers": `${edge("END")}\n`,
    "open lists": "secrets:[",
    "open calls": 'login("a",',
    "secret blocks": "secrets:\n a: b\n",
    "value members": '"value":"abcdef",',
    "printed files": "cat a.key\n",
    "names and punctuation": "token<>",
    "sentences about keys": "a key aB3dE6gH9jK2mN5pQ8sT1 ",
    "bare keys": "key: abc,",
    "generated keys": `${"genkey ".repeat(30)}\nx${" ".repeat(4000)}x\n`,
    "table cells": "| password | ",
    "tabbed names": "pass\t",
    "nouns and brackets": "secret (",
    "lists of nouns": "password, ",
    entities: "&quot;",
    "crypt hashes": "$1$",
    "nested base64": base64(base64(base64("nothing to see in it, again"))),
  };
  return {
    ...Object.fromEntries(Object.entries(units).map(([name, unit]) => [name, fill(unit)])),
    "random base64": fill(random.text(65_536)),
    "distinct secrets": varied(() => `password=${random.text(14)} `),
    "secrets that start alike": varied(() => `password=${"ab1".repeat(17)}${random.text(1 + random.below(400))} `),
    "a known value that overlaps itself": `password=${"a1".repeat(1000)} ${fill("a1")}`,
  };
}
