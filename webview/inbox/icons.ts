import type { Status } from "../../core/consent/state";

/** Codicon names, shared by the page and the tree of requests. */
export const STATUS_ICONS: Record<Status, string> = {
  waiting: "mail",
  overdue: "history",
  sending: "cloud-upload",
  granted: "eye",
  denying: "cloud-upload",
  denied: "circle-slash",
  revoking: "warning",
  revoked: "lock",
  lapsed: "history",
  expired: "history",
  withdrawn: "discard",
  returned: "discard",
};
