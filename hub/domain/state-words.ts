import type { AskState } from "../../core/protocol/terms";

export const STATE_WORDS: Record<AskState, string> = {
  waiting: "Waiting",
  granted: "Granted",
  denied: "Denied",
  revoked: "Revoked",
  lapsed: "Lapsed, not shared",
  expired: "Expired",
  withdrawn: "Withdrawn",
  returned: "Handed back",
};
