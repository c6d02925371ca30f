// An editor window in a process of its own: it takes one decision, and takes that to the hub.
// biome-ignore assist/source/organizeImports: the faults must be in place before anything takes hold of `fs`.
import { die, isFatal, plan, say, step } from "./faults";
import { request } from "node:http";
import { revoke } from "../../../core/consent/decisions";
import { statusOf } from "../../../core/consent/state";
import { Machine } from "../../../core/machine";
import { Work } from "../../../core/work/work";

async function faultyFetch(linkedUrl, init) {
  const { pathname, search } = new URL(linkedUrl);
  const url = `${plan.hub}${pathname}${search}`;
  const what = pathname.split("/").at(-1);
  step(`before sending ${what}`);
  if (isFatal()) {
    const body = Buffer.from(init.body);
    const headers = { ...init.headers, "content-length": body.length };
    await new Promise((sent) =>
      request(url, { method: init.method, headers }).write(body.subarray(0, body.length >> 1), sent),
    );
    die(`halfway through sending ${what}`);
  }
  const response = await fetch(url, init);
  step(`before the reply to ${what}`);
  return response;
}

async function main() {
  const { home, askId, approval } = plan;
  const machine = new Machine({
    home,
    editor: "Test",
    secrets: { get: async (name) => plan.keychain[name] },
    fetch: faultyFetch,
    now: Date.now,
    work: new Work(home),
    places: () => ({ repos: [] }),
    syncEnabled: () => true,
    announce: () => undefined,
  });
  try {
    await (approval ? machine.grant(askId, approval) : revoke(await machine.device(), askId));
    say({ decided: true });
  } catch (error) {
    say({ refusal: error.message });
  }
  if (!plan.offline) await machine.check().catch((error) => say({ failure: error.message }));
  const { state, hubNow, unrecorded } = await machine.snapshot();
  say({ status: statusOf(state.asks.get(askId), hubNow), unrecorded });
}

main().then(() => process.exit());
