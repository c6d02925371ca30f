import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { strengthOf } from "../scrub/rules/names";
import { isPathOrUrl, isStandIn, looksRandom } from "../scrub/rules/values";
import { filesUnder } from "../sessions/walk";

const ENV_FILE = /^\.env(?:\.(?!example|sample|template|dist)[\w.-]+)?$/;

/** The values of secret-named variables in a repo's `.env` files, which an agent may print with no name beside them. */
export function envSecrets(root: string): string[] {
  const secrets: string[] = [];
  for (const file of [
    ...filesUnder(root, 0, ENV_FILE),
    ...["apps", "packages", "services", "backend", "server", "api", "web"].flatMap((folder) =>
      filesUnder(`${root}/${folder}`, 1, ENV_FILE),
    ),
  ]) {
    // A secrets manager may put a pipe here, and reading that would hang.
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    for (const [name, value = ""] of Object.entries(
      parseEnv(new TextDecoder().decode(readFileSync(file))) as NodeJS.Dict<string>,
    )) {
      const strength = strengthOf(name);
      if (
        strength &&
        value.length >= 4 &&
        !isStandIn(value) &&
        (looksRandom(value) || (strength !== "weak" && !isPathOrUrl(value)))
      )
        secrets.push(value);
    }
  }
  return secrets;
}
