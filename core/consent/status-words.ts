import { localTime } from "../words";
import type { RevokeCause } from "./events";
import type { AskRecord, Status } from "./state";

export const STATUS_LABELS: Record<Status, string> = {
  waiting: "Waiting for you",
  overdue: "Past its lapse date",
  sending: "Granted, not delivered yet",
  granted: "Granted",
  denying: "Denied, not delivered yet",
  denied: "Denied",
  revoking: "Revoke not delivered yet",
  revoked: "Revoked",
  lapsed: "Lapsed, not shared",
  expired: "Expired",
  withdrawn: "Withdrawn",
  returned: "Handed back",
};

const CAUSES: Record<RevokeCause, string> = {
  "copy-lost":
    "Docket closed this grant because the copy that you approved was lost or changed before it was delivered.",
  "hub-lost-copy":
    "Docket closed this grant because the hub lost its copy, as happens when it is restored from a backup.",
  "hub-claimed-grant":
    "The hub claimed a grant that this machine has no record of, so Docket closed the request. Tell your team's owner.",
  "hub-refused": "The hub refused this grant, so Docket closed it.",
  "ended-unsent": "Docket closed this grant because its end date passed before it was delivered.",
};

/** What is known, and no more: nothing here says "deleted" or "delivered" before the hub has. */
export function statusInWords(ask: AskRecord, status: Status, hubNow: number): string {
  const end = localTime(ask.endsAt ?? 0);
  const gone = ask.grant ? "The hub no longer has a copy." : "Nothing was shared.";
  const words: Record<Status, string> = {
    waiting: "Nothing leaves this machine unless you grant it.",
    overdue: "The time to answer has passed. Nothing was shared.",
    sending: "You granted this, and the hub has not confirmed that it has the copy. Docket keeps trying.",
    granted:
      hubNow < (ask.endsAt ?? 0)
        ? `Your team's owners and admins can read it until ${end}.`
        : `Its end date, ${end}, has passed. The hub has not confirmed that yet.`,
    denying: "Nothing was shared. The hub has not received your answer yet, and Docket keeps trying.",
    denied:
      ask.hubState === "denied"
        ? "Nothing was shared. The person who asked can see your reason."
        : "Nothing was shared. The request had already closed on the hub, so your reason was not passed on.",
    revoking: ask.grant
      ? "The copy is still readable: the hub has not confirmed your revoke. Docket keeps trying."
      : "The hub has not confirmed that this request is closed. Docket keeps trying.",
    revoked: gone,
    lapsed: ask.grant
      ? "The request lapsed before your grant reached the hub. The hub kept nothing."
      : "Nobody answered in time. Nothing was shared.",
    expired: `The grant ended on ${end}. ${gone}`,
    withdrawn: `The request was withdrawn. ${gone}`,
    returned: `The grant was handed back early. ${gone}`,
  };
  return ask.cause ? `${CAUSES[ask.cause]} ${words[status]}` : words[status];
}
