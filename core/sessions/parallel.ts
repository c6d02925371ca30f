import { availableParallelism } from "node:os";
import { remoteWork } from "../work/client";
import type { Summariser } from "./catalog";
import type { Found } from "./discover";
import { type FileSummary, summariseAll } from "./summary";

/** Below this, starting a thread costs more than it saves. */
const BYTES_A_THREAD = 32 << 20;
const BATCH = 16;

/** Summarises files on this thread and on helpers that run `script`, the largest first. */
export function inParallel(script: string): Summariser {
  return async (files, done) => {
    const queue = files.toSorted((a, b) => a.size - b.size);
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    const helpers = Array.from(
      {
        length: Math.max(
          0,
          Math.min(availableParallelism() - 1, 3, Math.floor(bytes / BYTES_A_THREAD), Math.floor(files.length / BATCH)),
        ),
      },
      () => remoteWork<{ summarise(files: Found[]): Promise<FileSummary[]> }>(script, { home: "" }, () => undefined),
    );
    const drain = async (work: (batch: Found[]) => Promise<FileSummary[]>): Promise<void> => {
      while (queue.length) for (const summary of await work(queue.splice(-BATCH))) done(summary);
    };
    const here = async (batch: Found[]): Promise<FileSummary[]> => {
      // Lets the helpers' answers in, so that they get their next batch.
      await new Promise(setImmediate);
      return summariseAll(batch);
    };
    try {
      // Three batches are kept under way for each helper, so that none waits while this thread is busy.
      await Promise.all([...helpers.flatMap(({ work }) => [1, 2, 3].map(() => drain(work.summarise))), drain(here)]);
    } finally {
      for (const { stop } of helpers) stop();
    }
  };
}
