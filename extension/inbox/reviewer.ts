import { DRAFT_CHANGED, startingUnticked, type Ticks } from "../../core/consent/drafts";
import { DocketError, messageOf, PREVIEW_CHANGED, SESSION_GONE } from "../../core/errors";
import { type SessionKey, sameSession } from "../../core/sessions/model";
import type { Seen, WorkEvent } from "../../core/work/work";
import type { Review } from "../../webview/messages";
import type { Desk } from "../desk";

export interface Target {
  session: SessionKey | undefined;
  askId?: string;
}

/** What is left of a placeholder in which a selection starts or ends. */
const CUT_PLACEHOLDER = /^(?:[\w:-]*\d)?\]|\[(?:R[A-Z]{0,7}|REDACTED:[a-z\d-]*)?$/g;

/** A selection can run across placeholders and lines, and the session's own text has neither where the page does. */
function piecesOf(selection: string): string[] {
  // Both readings are kept, since what looks like part of a placeholder may be the session's own text.
  return [selection, selection.replace(CUT_PLACEHOLDER, "")]
    .flatMap((text) => text.split(/\[REDACTED:[a-z\d-]+\]|\r?\n/))
    .map((piece) => piece.trim())
    .filter((piece) => piece.length >= 2);
}

/** Keeps the page's preview in step with what is open, and remembers exactly which one the developer has seen. */
export class Reviewer {
  private target: Target | undefined;
  private seen: Seen | undefined;
  /** What is unticked on this page. The saved draft may lack it: a save can fail, and other windows save too. */
  private unticked: string[] = [];
  /** The last preview that the page was given. Unlike `seen`, it stands while the next one is made. */
  private listed: { digest: string; ids: Set<string> } | undefined;
  private turn = 0;
  /** Redactions that were asked for and are not saved yet. */
  private marking = 0;

  constructor(
    private readonly desk: Desk,
    private readonly post: (review: Review) => void,
  ) {}

  /** Loads a preview only for a new target: a poll must not change the cycles under the developer's hand. */
  follow(target: Target | undefined): void {
    const name = (each: Target | undefined): string =>
      JSON.stringify(each && [each.askId, each.session?.agent, each.session?.id]);
    if (name(target) === name(this.target)) return;
    this.target = target;
    this.unticked = [];
    this.listed = undefined;
    void this.reload(false);
  }

  async reload(wantsRawFidelity = this.seen?.options.rawFidelity ?? false): Promise<void> {
    const turn = ++this.turn;
    const { machine } = this.desk;
    const { session, askId } = this.target ?? {};
    this.seen = undefined;
    this.post(this.target ? { phase: "loading", outline: [] } : { phase: "none" });
    if (!this.target) return;
    try {
      if (!session) throw new DocketError(SESSION_GONE);
      const subject = await machine.subject(session, askId, wantsRawFidelity);
      const preview = await machine.options.work.preview(subject);
      const draft = await machine.drafts.read(session);
      if (turn !== this.turn) return;
      const { snapshot } = this.desk;
      this.seen = { ...subject, digest: preview.digest };
      // Redacting a phrase makes the preview again, and must not tick what the agent has recorded in the meantime.
      const ids = preview.rows.map(({ id }) => id);
      const added = ids.filter((id) => this.listed && !this.listed.ids.has(id));
      this.listed = { digest: preview.digest, ids: new Set(ids) };
      const unticked = startingUnticked(
        preview.rows,
        session,
        draft,
        snapshot.kind === "linked" ? snapshot.state : undefined,
      );
      this.unticked = [...new Set([...unticked, ...this.unticked, ...added])];
      this.post({
        phase: "ready",
        preview,
        unticked: this.unticked,
        marks: subject.options.marked?.length ?? 0,
        duration: draft?.duration ?? null,
        rawFidelity: subject.options.rawFidelity ?? false,
      });
      // Reopening must offer no more than this page shows. If the save fails, they are still unticked here.
      if (this.unticked.length > unticked.length || added.length)
        await machine.drafts.saveTicks(session, { ticked: ids, unticked: this.unticked }).catch(() => undefined);
    } catch (error) {
      const message = session
        ? messageOf(error)
        : "No session on this machine is tied to this incident. It may have been deleted, or never have been here.";
      if (turn === this.turn) this.post({ phase: "failed", message, gone: messageOf(error) === SESSION_GONE });
    }
  }

  onWork(event: WorkEvent): void {
    const session = this.target?.session;
    if (event.type === "outline" && !this.seen && session && sameSession(session, event.session))
      this.post({ phase: "loading", outline: event.cycles });
  }

  /** The preview that a request from the page is about. It must be the one on show. */
  current(digest: string, askId = this.target?.askId): Seen {
    if (this.seen?.digest !== digest || askId !== this.target?.askId) throw new DocketError(PREVIEW_CHANGED);
    return this.seen;
  }

  /** A grant must not overtake a redaction that is under way, or any window's untick. */
  async assertUncrossed(session: SessionKey, ticked: readonly string[]): Promise<void> {
    const unticked = new Set((await this.desk.machine.drafts.read(session))?.ticks?.unticked);
    if (this.marking || ticked.some((id) => unticked.has(id))) throw new DocketError(DRAFT_CHANGED);
  }

  async tick(digest: string, ticks: Ticks): Promise<void> {
    // An untick can cross with the start of a new preview, and counts all the same.
    const session = this.target?.session;
    if (!session || this.listed?.digest !== digest) throw new DocketError(PREVIEW_CHANGED);
    const ticked = new Set(ticks.ticked);
    const reticked = this.unticked.filter((id) => ticked.has(id));
    this.unticked = [...ticks.unticked];
    await this.desk.machine.drafts.saveTicks(session, ticks, reticked);
  }

  async shorten(duration: number | null): Promise<void> {
    const session = this.target?.session;
    if (session) await this.desk.machine.drafts.update(session, () => ({ duration }));
  }

  /** Undoes the redactions on show. One that another window has made since stays. */
  async unmark(digest: string): Promise<void> {
    const { session, options } = this.current(digest);
    const shown = new Set(options.marked);
    await this.desk.machine.drafts.update(session, ({ marked }) => ({
      marked: marked.filter((passage) => !shown.has(passage)),
    }));
    await this.reload();
  }

  async mark(digest: string, passages: string[] | Promise<string[]>): Promise<void> {
    const { session } = this.current(digest);
    this.marking++;
    try {
      const pieces = (await passages).flatMap(piecesOf);
      if (pieces.length === 0) throw new DocketError("Select at least two characters in an open cycle first.");
      await this.desk.machine.drafts.update(session, ({ marked }) => ({
        marked: [...new Set([...marked, ...pieces])],
      }));
    } finally {
      this.marking--;
    }
    await this.reload();
  }
}
