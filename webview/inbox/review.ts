import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { type Row, type Tally, tally } from "../../core/consent/tally";
import type { Payload, SentCycle } from "../../core/protocol/payload";
import { plural } from "../../core/words";
import type { AskView, Link, Review } from "../messages";
import "../transcript/transcript";
import "./decision";
import { banner, icon } from "../parts";
import { InboxElement } from "./element";
import "./rows";
import type { Rows, Ticking } from "./rows";

type Filter = "all" | "redactions" | "warnings" | "culprits";
const valueIn = (event: Event): string => (event.target as HTMLInputElement).value;

/** The cycles of one session, and the developer's ticks. The ticks are all that the page owns. */
@customElement("docket-review")
export class ReviewView extends InboxElement {
  @property({ attribute: false }) review!: Review;
  @property({ attribute: false }) ask: AskView | undefined;
  @property({ attribute: false }) link: Extract<Link, { kind: "linked" }> | undefined;
  @state() private unticked: ReadonlySet<string> = new Set();
  @state() private toolOutput = false;
  @state() private filter: Filter = "all";
  @state() private found: ReadonlySet<string> | undefined;
  @state() private expanded: Readonly<Record<string, SentCycle>> = {};
  @state() private asReader: Payload | undefined;
  private query = "";
  private duration: number | null = null;
  /** The cycle in which text was last redacted, which the next preview scrolls back to. */
  private redactedIn: number | undefined;
  private wanted = new Set<string>();
  /** Counts requests of each kind, so that a late answer never overwrites a newer one. */
  private readonly latest = { search: 0, expand: 0, payload: 0 };

  private get rows(): Row[] {
    return this.review.phase === "ready" ? this.review.preview.rows : [];
  }

  private get selection(): { digest: string; ticked: string[]; toolOutput: boolean } {
    const digest = this.review.phase === "ready" ? this.review.preview.digest : "";
    return {
      digest,
      ticked: this.rows.filter(({ id }) => !this.unticked.has(id)).map(({ id }) => id),
      toolOutput: this.toolOutput,
    };
  }

  override willUpdate(changed: PropertyValues): void {
    if (!changed.has("review")) return;
    this.expanded = {};
    this.asReader = undefined;
    if (this.review.phase !== "ready") return;
    this.unticked = new Set(this.review.unticked);
    this.duration = this.review.duration;
    void Promise.all([this.search(), this.expand()]).then(() => this.returnToRedaction());
  }

  private async returnToRedaction(): Promise<void> {
    const number = this.redactedIn;
    this.redactedIn = undefined;
    await this.updateComplete;
    // Not if the developer has moved on: a typed space would tick the cycle.
    if (number && document.activeElement === document.body)
      await this.querySelector<Rows>("docket-rows")?.moveTo(number);
  }

  private async search(): Promise<void> {
    const turn = ++this.latest.search;
    const { digest, toolOutput } = this.selection;
    const ids = this.query.trim()
      ? await this.request({ type: "search", digest, toolOutput, query: this.query })
      : undefined;
    if (turn === this.latest.search) this.found = ids && new Set(ids);
  }

  private async expand(): Promise<void> {
    const turn = ++this.latest.expand;
    const cycles = this.wanted.size
      ? await this.request({ type: "expand", ...this.selection, ids: [...this.wanted] })
      : {};
    if (turn === this.latest.expand) this.expanded = cycles ?? {};
  }

  private async viewAsReader(on: boolean): Promise<void> {
    const turn = ++this.latest.payload;
    const payload = on ? await this.request({ type: "payload", ...this.selection }) : undefined;
    if (turn === this.latest.payload) this.asReader = payload;
  }

  private tick({ ids, ticked }: Ticking, from = this.unticked): void {
    const unticked = new Set(from);
    for (const id of ids) unticked[ticked ? "delete" : "add"](id);
    this.unticked = unticked;
    this.latest.payload++;
    const { digest, ticked: tickedIds } = this.selection;
    void this.request({ type: "ticks", digest, ticked: tickedIds, unticked: [...unticked] });
    if (this.wanted.size) void this.expand();
  }

  private toggleOutput(): void {
    this.toolOutput = !this.toolOutput;
    void Promise.all([this.search(), this.expand(), this.viewAsReader(Boolean(this.asReader))]);
  }

  private toggleExpanded(id: string): void {
    if (!this.wanted.delete(id)) this.wanted.add(id);
    void this.expand();
  }

  private markRepeat(repeat: { number: number; from: number }): void {
    this.redactedIn = repeat.number;
    void this.act({ type: "markRepeat", digest: this.selection.digest, ...repeat });
  }

  private markSelection(number: number): void {
    this.redactedIn = number;
    void this.act({ type: "mark", digest: this.selection.digest, text: getSelection()?.toString() ?? "" });
  }

  override render(): TemplateResult {
    const { review } = this;
    const total = tally(this.rows, this.unticked, this.toolOutput);
    const suggestion = review.phase === "failed" && review.gone ? "The session is no longer on my machine." : "";
    // One element for every phase: it holds the chosen end date and a half-written denial.
    return html`
      ${review.phase === "ready" ? this.ready(review, total) : this.notReady(review)}
      <docket-decision
        .ask=${this.ask}
        .link=${this.link}
        .total=${review.phase === "ready" ? total : undefined}
        .saved=${this.duration}
        .outOf=${this.rows.length}
        .selection=${() => this.selection}
        .suggestion=${suggestion}
      ></docket-decision>
    `;
  }

  private notReady(review: Exclude<Review, { phase: "ready" }>): TemplateResult {
    if (review.phase === "failed") {
      const retry = html`<button class="link" @click=${() => this.request({ type: "reload", rawFidelity: false })}>
        Try again
      </button>`;
      return banner("error", html`${review.message} ${review.gone ? nothing : retry}`);
    }
    const outline = review.phase === "loading" ? review.outline : [];
    return html`
      <h2>Choose what to share</h2>
      <p class="quiet" role="status">
        ${icon("loading codicon-modifier-spin")}
        ${
          outline.length
            ? `Scrubbing ${plural(outline.length, "cycle")}. Text appears once every secret is out.`
            : "Reading the session…"
        }
      </p>
      <div class="rows" aria-hidden="true">
        ${outline
          .slice(0, 12)
          .map(
            (_, index) => html`<div class="row skeleton"><span class="number">${index + 1}</span><span></span></div>`,
          )}
      </div>
    `;
  }

  private ready({ preview, marks, rawFidelity }: Extract<Review, { phase: "ready" }>, total: Tally): TemplateResult {
    const { rows, toolOutput, ask } = this;
    const culprits = new Set(ask?.sessions[ask.chosen ?? -1]?.cycleIds);
    const tests: Record<Filter, (row: Row) => boolean> = {
      all: () => true,
      redactions: (row) => Object.keys((toolOutput ? row.withOutput : row.plain).redactions).length > 0,
      warnings: (row) => row.damaged || total.warnings.has(row.id),
      culprits: (row) => culprits.has(row.id),
    };
    const shown = rows.filter((row) => tests[this.filter](row) && (this.found?.has(row.id) ?? true));
    const some = shown.length < rows.length;
    const ids = (list: Row[]): string[] => list.map(({ id }) => id);
    const onSearch = (event: Event): void => {
      this.query = valueIn(event);
      void this.search();
    };
    const onFilter = (event: Event): void => {
      this.filter = valueIn(event) as Filter;
    };
    const wrote = rows.filter(tests.culprits).length;
    return html`
      <div class="heading">
        <h2>${this.asReader ? "As the reader will see it" : "Choose what to share"}</h2>
        <button class="link" @click=${() => this.viewAsReader(!this.asReader)}>
          ${this.asReader ? "Back to the cycles" : "View as the reader will"}
        </button>
      </div>
      ${
        preview.damage.length
          ? banner(
              "warning",
              `The session's file is damaged at ${preview.damage.slice(0, 3).join("; ")}${preview.damage.length > 3 ? " and elsewhere" : ""}. Damaged cycles start unticked.`,
            )
          : nothing
      }
      ${
        this.asReader
          ? html`<div class="rows reader" role="region" aria-label="The transcript" tabindex="0">
              <docket-transcript .payload=${this.asReader}></docket-transcript>
            </div>`
          : nothing
      }
      <div ?hidden=${Boolean(this.asReader)}>
        <div class="toolbar">
          <input
            type="search"
            placeholder="Search cycles"
            aria-label="Search cycles"
            .value=${this.query}
            @input=${onSearch}
          />
          <select aria-label="Show" .value=${this.filter} @change=${onFilter}>
            <option value="all">All cycles</option>
            ${
              wrote
                ? html`<option value="culprits" ?selected=${this.filter === "culprits"}>Wrote the lines</option>`
                : nothing
            }
            <option value="redactions">With redactions</option>
            <option value="warnings">With a warning</option>
          </select>
          <button class="link" @click=${() => this.tick({ ids: ids(shown), ticked: true })}>
            Tick ${some ? "shown" : "all"}
          </button>
          <button class="link" @click=${() => this.tick({ ids: ids(shown), ticked: false })}>
            Untick ${some ? "shown" : "all"}
          </button>
          <span class="quiet" role="status">${some ? `${shown.length} of ${rows.length} shown` : ""}</span>
          ${
            wrote
              ? html`<span class="culprits"
                  >${icon("target")} ${plural(wrote, "cycle")} wrote the incident's lines.
                  <button
                    class="link"
                    @click=${() => this.tick({ ids: [...culprits], ticked: true }, new Set(ids(rows)))}
                  >
                    Only these
                  </button></span
                >`
              : nothing
          }
        </div>
        <docket-rows
          .rows=${shown}
          .unticked=${this.unticked}
          .toolOutput=${toolOutput}
          .culprits=${culprits}
          .warnings=${total.warnings}
          .expanded=${this.expanded}
          @tick=${({ detail }: CustomEvent<Ticking>) => this.tick(detail)}
          @expand=${({ detail }: CustomEvent<string>) => this.toggleExpanded(detail)}
          @mark=${({ detail }: CustomEvent<number>) => this.markSelection(detail)}
          @mark-repeat=${({ detail }: CustomEvent<{ number: number; from: number }>) => this.markRepeat(detail)}
        ></docket-rows>
      </div>
      <div class="options">
        <label
          ><input type="checkbox" .checked=${live(toolOutput)} @change=${() => this.toggleOutput()} /> Include tool
          output, such as files read and command results</label
        >
        ${
          ask?.rawFidelityAllowed
            ? html`<label
                ><input
                  type="checkbox"
                  .checked=${live(rawFidelity)}
                  @change=${() => this.act({ type: "reload", rawFidelity: !rawFidelity })}
                />
                Leave user names in paths, e-mail and IP addresses unmasked</label
              >`
            : nothing
        }
        ${
          marks
            ? html`<button class="link" @click=${() => this.act({ type: "unmark", digest: preview.digest })}>
                Undo my ${plural(marks, "redaction")}
              </button>`
            : nothing
        }
      </div>
      ${this.problemBanner()}
    `;
  }
}
