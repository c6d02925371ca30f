import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Logger } from "pino";
import type { Member } from "./db/schema";
import type { Caller, Polling } from "./domain/polling";
import type { PeryxMirror } from "./integrations/peryx-mirror";
import type { Limits } from "./limits";
import type { Store } from "./store";

export interface OidcOptions {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
}

/** What every route is built from. */
export interface Hub {
  store: Store;
  polling: Polling;
  peryx: PeryxMirror;
  limits: Limits;
  log: Logger;
  /** Where people reach the hub, with no trailing slash. */
  publicUrl: string;
  /** The folder with the pages' script and style sheet. */
  assets: string;
  oidc?: OidcOptions | undefined;
  metricsToken?: string | undefined;
}

export interface Env {
  Bindings: Partial<HttpBindings>;
  Variables: { member: Member; caller: Caller; tokenName: string };
}

export type Ctx = Context<Env>;
