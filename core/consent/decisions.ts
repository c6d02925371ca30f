import { DocketError } from "../errors";
import { sha256 } from "../protocol/ids";
import { grantStatement } from "../protocol/signatures";
import { LARGEST_PAYLOAD, LONGEST_REASON } from "../protocol/terms";
import { type SessionKey, sameSession } from "../sessions/model";
import { DAY } from "../words";
import { autoGrantRefusal } from "./auto-grant";
import { type Device, isDiskFull } from "./device";
import type { Frozen } from "./payload";
import { type AskRecord, chosenSession, type State, statusOf } from "./state";

export function askIn(state: State, askId: string): AskRecord {
  const ask = state.asks.get(askId);
  if (!ask) throw new DocketError("This machine has no such request.");
  return ask;
}

function assertUnanswered(ask: AskRecord): void {
  if (ask.closed || ask.grant) throw new DocketError(`This request is already ${ask.closed ?? "granted"}.`);
}

export interface Consent {
  askId: string;
  session: SessionKey;
  frozen: Frozen;
  /** The end date that the developer saw. */
  endsAt: number;
  automatic: boolean;
}

/** Freezes the bytes on disk, signs for them, and records that. Nothing is sent from here. */
export async function grant(device: Device, { askId, session, frozen, endsAt, automatic }: Consent): Promise<void> {
  const { bytes, ...summary } = frozen;
  if (summary.sent.length === 0) throw new DocketError("No cycle is ticked. To send nothing, deny the request.");
  if (bytes.length > LARGEST_PAYLOAD)
    throw new DocketError("A grant can hold 20 MB at most. Untick some cycles, or leave out tool output.");
  const digest = sha256(bytes);
  await device
    .record(async (state) => {
      const memo = await device.memo();
      const hubNow = device.now() + memo.clockOffset;
      const ask = askIn(state, askId);
      assertUnanswered(ask);
      const chosen = chosenSession(state.incidents.get(ask.incidentId));
      if (statusOf(ask, hubNow) === "overdue") throw new DocketError("This request has lapsed, so nothing was shared.");
      if (!chosen || !sameSession(chosen, session))
        throw new DocketError("The request is no longer about the session that you previewed. Nothing was shared.");
      if (!(endsAt > hubNow)) throw new DocketError("That end date has passed. Choose another.");
      const refusal = automatic && autoGrantRefusal(state, ask, device.now(), memo.clockOffset);
      if (refusal) throw new DocketError(refusal);
      const terms = { digest, automatic, endsAt: Math.floor(Math.min(endsAt, hubNow + memo.settings.grantDays * DAY)) };
      const signature = device.key.sign(grantStatement({ askId, incidentId: ask.incidentId, ...terms }));
      await device.spool(askId, bytes);
      const { agent, id, file } = session;
      return [
        {
          type: "granted",
          askId,
          grant: { ...summary, ...terms, session: { agent, id, file }, signature, bytes: bytes.length },
        },
      ];
    })
    .catch((error) => {
      throw isDiskFull(error)
        ? new DocketError(
            "The disk is full, so the grant could not be recorded. Nothing was shared. Free some space and try again.",
          )
        : error;
    });
}

export async function deny(device: Device, askId: string, typed: string): Promise<void> {
  const reason = typed.trim();
  if (!reason) throw new DocketError("Give a reason. The person who asked will see it.");
  if (reason.length > LONGEST_REASON) throw new DocketError(`A reason can be ${LONGEST_REASON} characters at most.`);
  await device.recordClosing((state) => {
    assertUnanswered(askIn(state, askId));
    return [{ type: "denied", askId, reason }];
  });
}

export async function revoke(device: Device, askId: string): Promise<void> {
  await device.recordClosing((state) => (askIn(state, askId).closed ? [] : [{ type: "revoked", askId }]));
  await device.sweepSpool();
}

export async function setSwitch(device: Device, type: "delegation" | "auto-grant", on: boolean): Promise<void> {
  if (!on) return device.recordClosing(() => [{ type, on }]);
  await device.record((state) => {
    if (type === "auto-grant" && !state.delegation)
      throw new DocketError("Auto-grant needs the switch above it: allow your team to ask first.");
    return [{ type, on }];
  });
}
