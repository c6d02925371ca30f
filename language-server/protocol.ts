import type { Location } from "vscode-languageserver";
import type { Decision, DecisionPage, Query } from "../core/decisions/record";
import type { Explanation } from "../core/policy/why";

/** Where decisions come from. The credential stays with the editor, which makes the requests. */
export interface Source {
  origin: string;
  /** Routes that have a token. With `anyRoute`, a login serves for the others. */
  routes: string[];
  anyRoute: boolean;
}

export interface StartOptions {
  /** A folder for the decision log. Without one, it lives in memory. */
  storage?: string;
  capacity?: number;
  /** The client answers `docket/fetch`, and has Docket's commands. */
  docket?: boolean;
  source?: Source | null;
}

export interface HistoryRow {
  decision: Decision;
  outcome: string;
  freshness: string;
  /** For a what-if: what the unsaved text would do. */
  prediction?: string;
}

export interface History {
  rows: HistoryRow[];
  next: string | null;
  repositories: string[];
  problem?: string | undefined;
}

/** Docket's additions to LSP, each with its parameters and its result. */
export interface Methods {
  "docket/source": [{ source: Source | null }, undefined];
  "docket/import": [{ text: string }, { read: number; added: number }];
  "docket/history": [Query, History];
  "docket/whatIf": [{ uri: string; repository: string }, History];
  "docket/ruleOf": [Decision, Location | null];
  "docket/indexes": [object, { uri: string; name: string; route: string; ecosystem: string }[]];
  "docket/why": [
    { uri: string; index: string; requirement: string; page?: { text: string; name: string } | undefined },
    Explanation,
  ];
  /** From the server to the client. */
  "docket/fetch": [Query, DecisionPage];
}

export const DEPENDENCY_FILE = /(?:^|\/)(?:requirements[^/]*\.(?:txt|in)|pyproject\.toml)$/i;
