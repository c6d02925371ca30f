import type { HostMessage, Request, ResultOf } from "../messages";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

const editor = acquireVsCodeApi();
const pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
let lastId = 0;

export function onHostMessage(listener: (message: HostMessage) => void): void {
  addEventListener("message", ({ data }: MessageEvent<HostMessage>) => listener(data));
}

onHostMessage((message) => {
  if (message.type !== "reply") return;
  const call = pending.get(message.id);
  pending.delete(message.id);
  if (message.error === undefined) call?.resolve(message.result);
  else call?.reject(new Error(message.error));
});

export function ask<Asked extends Request>(request: Asked): Promise<ResultOf<Asked["type"]>> {
  return new Promise((resolve, reject) => {
    pending.set(++lastId, { resolve: resolve as (result: unknown) => void, reject });
    editor.postMessage({ id: lastId, request });
  });
}
