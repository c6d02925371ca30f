import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, DocketError } from "../errors";
import { replaceFile } from "../replace-file";
import { keptName } from "../sessions/kept";
import { type SessionKey, sameSession } from "../sessions/model";
import type { State } from "./state";
import type { Row } from "./tally";

export const DRAFT_CHANGED =
  "Nothing was shared: your ticks or redactions changed in another window or during the grant. Review it again.";

export interface Ticks {
  ticked: readonly string[];
  unticked: readonly string[];
}

/** What a developer has done to a session's preview so far. It holds marked passages, so it stays in the private folder. */
export interface Draft {
  ticks?: Ticks;
  marked: string[];
  /** How long a grant should last, in milliseconds, if not as long as the team allows. */
  duration?: number | null;
}

/**
 * The rows that start unticked: what the developer last held back from this session, and whatever is damaged.
 * Someone who has held anything back is not assumed to want cycles that were recorded since.
 */
export function startingUnticked(
  rows: readonly Row[],
  session: SessionKey,
  draft: Draft | undefined,
  state: State | undefined,
): string[] {
  const grants = [...(state?.asks.values() ?? [])].flatMap(({ grant }) =>
    grant && sameSession(grant.session, session) ? [grant] : [],
  );
  const unticked = new Set(draft?.ticks?.unticked ?? grants.flatMap((grant) => grant.untickedIds));
  const ticked = new Set(draft?.ticks?.ticked);
  const cautious = Boolean(draft?.ticks?.unticked.length);
  return rows
    .filter(({ id, damaged }) => !ticked.has(id) && (unticked.has(id) || damaged || cautious))
    .map(({ id }) => id);
}

export class Drafts {
  private readonly folder: string;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(home: string) {
    this.folder = join(home, "drafts");
  }

  async read(session: SessionKey): Promise<Draft | undefined> {
    await this.turn;
    return this.load(session);
  }

  update(session: SessionKey, change: (draft: Draft) => Partial<Draft>): Promise<void> {
    const result = this.turn.then(async () => {
      const draft = (await this.load(session)) ?? { marked: [] };
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await replaceFile(join(this.folder, keptName(session)), JSON.stringify({ ...draft, ...change(draft) }));
    });
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** A page may not know of another window's unticks, so a saved one is lifted only for the `reticked`. */
  saveTicks(session: SessionKey, page: Ticks, reticked: readonly string[] = []): Promise<void> {
    return this.update(session, ({ ticks }) => {
      const unticked = new Set([...(ticks?.unticked ?? []), ...page.unticked]);
      for (const id of reticked) unticked.delete(id);
      return { ticks: { ticked: page.ticked.filter((id) => !unticked.has(id)), unticked: [...unticked] } };
    });
  }

  /** A draft that cannot be read is an error: carrying on without it would send what the developer held back. */
  private async load(session: SessionKey): Promise<Draft | undefined> {
    const file = join(this.folder, keptName(session));
    try {
      return JSON.parse(await readFile(file, "utf8"));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw new DocketError(
        `Your saved ticks and redactions for this session cannot be read. Delete ${file} to start again.`,
      );
    }
  }
}
