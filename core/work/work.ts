import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildPayload, type Frozen, freeze, type Selection } from "../consent/payload";
import { type PrepareOptions, prepare } from "../consent/prepare";
import { type Preview, PreviewedSession } from "../consent/preview";
import { passagesToMark } from "../consent/repeats";
import { DocketError, PREVIEW_CHANGED, SESSION_GONE } from "../errors";
import { type Finding, type Locator, locate } from "../incidents/locate";
import type { Payload, SentCycle } from "../protocol/payload";
import { Catalog, type Summariser } from "../sessions/catalog";
import type { Found, Problem } from "../sessions/discover";
import { keepSession, keptFolder, keptSession } from "../sessions/kept";
import type { Session, SessionKey } from "../sessions/model";
import { openSession } from "../sessions/open";
import type { Places } from "../sessions/reader";
import { type FileSummary, type Summary, summariseAll } from "../sessions/summary";

export interface Subject {
  session: SessionKey;
  options: PrepareOptions;
}

/** A preview that the developer has seen. */
export interface Seen extends Subject {
  digest: string;
}

export type WorkEvent =
  | { type: "indexing"; done: number; total: number }
  | { type: "outline"; session: SessionKey; cycles: { id: string; at?: number | undefined }[] };

const MOST_PREVIEWS = 3;

/** All that reads or scrubs a transcript. The editor runs it in a worker; the command line calls it directly. */
export class Work {
  private catalog: Promise<Catalog> | undefined;
  private refreshing: Promise<unknown> = Promise.resolve();
  private readonly previews = new Map<string, PreviewedSession>();
  private readonly kept: string;

  constructor(
    private readonly home: string,
    private readonly notify: (event: WorkEvent) => void = () => undefined,
    private readonly summariser?: Summariser,
  ) {
    this.kept = keptFolder(home);
  }

  async sessions(places: Places): Promise<{ sessions: Summary[]; problems: Problem[] }> {
    const catalog = await this.refreshed(places);
    return { sessions: catalog.sessions(), problems: catalog.problems() };
  }

  /** For a helper thread of the index. */
  summarise(files: Found[]): Promise<FileSummary[]> {
    return summariseAll(files);
  }

  async locate(places: Places, cwd: string, locator: Locator): Promise<Finding> {
    return locate(this.refreshed(places), cwd, locator);
  }

  async keep(sessions: SessionKey[]): Promise<void> {
    for (const key of sessions) keepSession(this.kept, await this.open(key));
  }

  async preview(subject: Subject): Promise<Preview> {
    const session = await this.open(subject.session);
    this.notify({
      type: "outline",
      session: subject.session,
      cycles: session.cycles.map(({ id, at }) => ({ id, at })),
    });
    const previewed = new PreviewedSession(await prepare(session, subject.options));
    const name = nameOf({ ...subject, digest: previewed.preview.digest });
    this.previews.delete(name);
    this.previews.set(name, previewed);
    for (const old of [...this.previews.keys()].slice(0, -MOST_PREVIEWS)) this.previews.delete(old);
    return previewed.preview;
  }

  async search(seen: Seen, query: string, toolOutput: boolean): Promise<string[]> {
    return (await this.recall(seen)).search(query, toolOutput);
  }

  async payload(seen: Seen, selection: Selection): Promise<Payload> {
    return buildPayload((await this.recall(seen)).prepared, selection);
  }

  /** Cycles exactly as they would be sent beside the ticked ones. */
  async cycles(seen: Seen, selection: Selection, ids: string[]): Promise<Record<string, SentCycle>> {
    const { prepared } = await this.recall(seen);
    const sentWith = (ticked: readonly string[]): Map<string | undefined, SentCycle> => {
      const wanted = new Set(ticked);
      const order = prepared.cycles.filter(({ id }) => wanted.has(id));
      return new Map(
        buildPayload(prepared, { ...selection, ticked })
          .items.filter((item) => item.kind === "cycle")
          .map((item, index) => [order[index]?.id, item]),
      );
    };
    const sent = sentWith(selection.ticked);
    return Object.fromEntries(
      ids.map((id) => [id, sent.get(id) ?? sentWith([id]).get(id)]).filter(([, cycle]) => cycle),
    );
  }

  async repeatedPassages(seen: Seen, number: number, from: number): Promise<string[]> {
    const repeat = (await this.recall(seen)).repeats[number - 1]?.find((each) => each.from === from);
    return repeat ? passagesToMark(repeat) : [];
  }

  async freeze(seen: Seen, selection: Selection): Promise<Frozen> {
    return freeze((await this.recall(seen)).prepared, selection);
  }

  /** The snapshot behind a preview. If it has been dropped, the session must still give the very same one. */
  private async recall(seen: Seen): Promise<PreviewedSession> {
    if (!this.previews.has(nameOf(seen))) await this.preview(seen);
    const previewed = this.previews.get(nameOf(seen));
    if (!previewed) throw new DocketError(PREVIEW_CHANGED);
    return previewed;
  }

  private async open(key: SessionKey): Promise<Session> {
    try {
      if (!existsSync(key.file)) throw new DocketError(SESSION_GONE);
      return await openSession(key, "text");
    } catch (error) {
      const copy = keptSession(this.kept, key);
      if (!copy) throw error;
      return copy;
    }
  }

  private refreshed(places: Places): Promise<Catalog> {
    const result = this.refreshing.then(async () => {
      this.catalog ??= Catalog.open(join(this.home, "sessions.sqlite"));
      const catalog = await this.catalog;
      await catalog.refresh(places, (done, total) => this.notify({ type: "indexing", done, total }), this.summariser);
      return catalog;
    });
    this.refreshing = result.catch(() => undefined);
    return result;
  }
}

const nameOf = ({ session, options, digest }: Seen): string =>
  JSON.stringify([session.agent, session.id, options, digest]);

export type WorkApi = { [Name in keyof Work]: Work[Name] };
