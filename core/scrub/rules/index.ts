import type { Rule } from "../rule";
import { assignments } from "./assignments";
import { commands } from "./commands";
import { credentialFiles } from "./credential-files";
import { headers } from "./headers";
import { keys } from "./keys";
import { personal } from "./personal";
import { prose } from "./prose";
import { providers } from "./providers";
import { structures } from "./structures";
import { urls } from "./urls";

export const RULES: readonly Rule[] = [
  ...providers,
  ...keys,
  ...urls,
  ...headers,
  ...assignments,
  ...commands,
  ...prose,
  ...credentialFiles,
  ...structures,
  ...personal,
];
