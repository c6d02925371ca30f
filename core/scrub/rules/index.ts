import type { Rule } from "../rule";
import { assignments } from "./assignments";
import { calls } from "./calls";
import { commands } from "./commands";
import { containers } from "./containers";
import { credentialFiles } from "./credential-files";
import { headers } from "./headers";
import { keys } from "./keys";
import { nearby } from "./nearby";
import { pairs } from "./pairs";
import { personal } from "./personal";
import { phrases } from "./phrases";
import { printed } from "./printed";
import { prose } from "./prose";
import { providers } from "./providers";
import { structures } from "./structures";
import { tables } from "./tables";
import { urls } from "./urls";

export const RULES: readonly Rule[] = [
  ...providers,
  ...keys,
  ...urls,
  ...headers,
  ...assignments,
  ...nearby,
  ...pairs,
  ...containers,
  ...calls,
  ...printed,
  ...commands,
  ...prose,
  ...phrases,
  ...credentialFiles,
  ...structures,
  ...tables,
  ...personal,
];
