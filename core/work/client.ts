import { Worker } from "node:worker_threads";
import { DocketError } from "../errors";
import { MINUTE } from "../words";
import type { WorkApi, WorkEvent } from "./work";

export interface Call {
  id: number;
  method: string;
  args: unknown[];
}

export type Reply = { id: number; result?: unknown; error?: string } | { event: WorkEvent };

/** A worker that starts at the first call, and ends when it has been idle, giving back its memory. */
export function remoteWork<Api = WorkApi>(
  script: string,
  workerData: unknown,
  notify: (event: WorkEvent) => void,
): { work: Api; stop(): void } {
  const pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  let lastId = 0;

  function stop(reason = "it was closed"): void {
    void worker?.removeAllListeners("exit").terminate();
    worker = undefined;
    clearTimeout(idle);
    for (const { reject } of pending.values())
      reject(new DocketError(`Docket's worker stopped: ${reason}. Nothing was sent.`));
    pending.clear();
  }

  function receive(reply: Reply): void {
    if ("event" in reply) {
      notify(reply.event);
      return;
    }
    const call = pending.get(reply.id);
    pending.delete(reply.id);
    if (reply.error === undefined) call?.resolve(reply.result);
    else call?.reject(new DocketError(reply.error));
    if (pending.size === 0) idle = setTimeout(stop, 30 * MINUTE).unref();
  }

  const call = (method: string, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      clearTimeout(idle);
      worker ??= new Worker(script, { workerData })
        .on("message", receive)
        .on("error", (error) => stop(error.message))
        .on("exit", (code) => stop(`exit code ${code}`));
      pending.set(++lastId, { resolve, reject });
      worker.postMessage({ id: lastId, method, args } satisfies Call);
    });

  return {
    work: new Proxy(
      {},
      {
        get:
          (_, method: string) =>
          (...args: unknown[]) =>
            call(method, args),
      },
    ) as Api,
    stop,
  };
}
