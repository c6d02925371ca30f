import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors";
import { inParallel } from "../sessions/parallel";
import type { Call, Reply } from "./client";
import { Work } from "./work";

const post = (reply: Reply): void => parentPort?.postMessage(reply);
let lastProgress = 0;

const work = new Work(
  workerData.home,
  (event) => {
    if (event.type === "indexing" && event.done < event.total && Date.now() - lastProgress < 100) return;
    lastProgress = Date.now();
    post({ event });
  },
  inParallel(__filename),
);

parentPort?.on("message", async ({ id, method, args }: Call) => {
  try {
    post({ id, result: await (work[method as keyof Work] as (...args: unknown[]) => unknown)(...args) });
  } catch (error) {
    post({ id, error: messageOf(error) });
  }
});
