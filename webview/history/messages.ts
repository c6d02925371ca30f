import type { Decision, Query } from "../../core/decisions/record";
import type { History } from "../../language-server/protocol";

export type HistoryRequest =
  { type: "ready" } | { type: "query"; turn: number; query: Query } | { type: "jump"; decision: Decision };

export type HistoryMessage =
  | { type: "start"; repository: string | undefined; predicted: boolean }
  | { type: "page"; turn: number; history: History }
  | { type: "failed"; message: string };
