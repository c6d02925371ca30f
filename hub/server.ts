import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Logger, pino } from "pino";
import { codeOf, DocketError } from "../core/errors";
import { isLoopback, trustedAddress } from "../core/origin";
import { MINUTE } from "../core/words";
import { createApp } from "./app";
import type { Hub } from "./context";
import { firstOwnerToken } from "./domain/joining";
import { Polling } from "./domain/polling";
import { emptyWriteAheadLog, keepHouse, storeLastSyncs } from "./housekeeping";
import { PeryxMirror } from "./integrations/peryx-mirror";
import { deliverWebhooks } from "./integrations/webhooks";
import { Limits } from "./limits";
import { openStore } from "./open";
import type { Store } from "./store";

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

export interface ServerOptions {
  host: string;
  port: number;
  data: string;
  assets: string;
  env: NodeJS.ProcessEnv;
}

export interface RunningHub {
  url: string;
  /** Only until the team has an owner. */
  ownerLink: string | undefined;
  /** Finishes the requests under way, then closes the database. */
  stop(): Promise<void>;
}

const listeningUrl = (host: string, port: number): string =>
  `http://${host.includes(":") ? `[${host}]` : host}:${port}`;

/** Where people reach a hub that listens here. */
export const publicUrlOf = (env: NodeJS.ProcessEnv, host: string, port: number): string =>
  env.DOCKET_PUBLIC_URL ? trustedAddress(env.DOCKET_PUBLIC_URL).origin : listeningUrl(host, port);

export function hubOf(
  store: Store,
  publicUrl: string,
  assets: string,
  env: NodeJS.ProcessEnv,
  log: Logger,
  data?: string,
): Hub {
  const { DOCKET_OIDC_ISSUER: issuer, DOCKET_OIDC_CLIENT_ID: clientId, DOCKET_OIDC_CLIENT_SECRET: clientSecret } = env;
  if (Boolean(issuer) !== Boolean(clientId))
    throw new DocketError("OpenID Connect needs both DOCKET_OIDC_ISSUER and DOCKET_OIDC_CLIENT_ID.");
  if (issuer) trustedAddress(issuer);
  const retained = env.DOCKET_RETAINED_DECISIONS;
  if (retained && !/^[1-9]\d{0,14}$/.test(retained))
    throw new DocketError("DOCKET_RETAINED_DECISIONS must be a whole number above 0, such as 10000.");
  const oidc = issuer && clientId ? { issuer, clientId, clientSecret } : undefined;
  return {
    store,
    publicUrl,
    assets,
    log,
    oidc,
    polling: new Polling(store),
    peryx: new PeryxMirror(store, data, retained ? Number(retained) : undefined),
    limits: new Limits(env.DOCKET_BEHIND_PROXY === "1"),
    metricsToken: env.DOCKET_METRICS_TOKEN,
  };
}

/** Runs a job again and again, never two at once. The function that it returns stops it. */
function repeat(hub: Hub, name: string, pause: number, job: (hub: Hub) => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  const timer = setInterval(() => {
    running ??= job(hub)
      .catch((error) => hub.log.error({ job: name, error: error.name, code: codeOf(error) }, "job failed"))
      .finally(() => {
        running = undefined;
      });
  }, pause);
  return async () => {
    clearInterval(timer);
    await running;
  };
}

export async function startHub({ host, port, data, assets, env }: ServerOptions): Promise<RunningHub> {
  if (env.DOCKET_PUBLIC_URL) trustedAddress(env.DOCKET_PUBLIC_URL);
  else if (!isLoopback(host))
    throw new DocketError("Off loopback, set DOCKET_PUBLIC_URL to the https:// address that people will use.");
  const level = env.DOCKET_LOG_LEVEL || "info";
  if (!LOG_LEVELS.includes(level)) throw new DocketError(`DOCKET_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}.`);
  const store = await openStore(data, env);
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening").catch((error) => {
      throw codeOf(error) === "EADDRINUSE"
        ? new DocketError(`Port ${port} is in use. Choose another with --port.`)
        : error;
    });
    const bound = (server.address() as AddressInfo).port;
    const hub = hubOf(
      store,
      publicUrlOf(env, host, bound),
      assets,
      env,
      pino({ level, base: null }, process.stderr),
      data,
    );
    server.on("request", getRequestListener(createApp(hub).fetch));
    const token = await firstOwnerToken(store);
    const jobs = [
      repeat(hub, "housekeeping", MINUTE, keepHouse),
      repeat(hub, "webhooks", 1000, deliverWebhooks),
      repeat(hub, "peryx", 5000, ({ peryx }) => peryx.refresh()),
    ];
    const stop = async (): Promise<void> => {
      const closed = once(server.close(), "close");
      hub.log.info("stopping");
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), 20_000);
      await Promise.all([closed, ...jobs.map((stopJob) => stopJob())]);
      clearInterval(idle);
      clearTimeout(deadline);
      await storeLastSyncs(hub);
      await emptyWriteAheadLog(hub);
      await store.db.destroy();
    };
    return { url: listeningUrl(host, bound), ownerLink: token && `${hub.publicUrl}/join/${token}`, stop };
  } catch (error) {
    server.close();
    await store.db.destroy();
    throw error;
  }
}
