import "@lit-labs/virtualizer";
import type { LitVirtualizer } from "@lit-labs/virtualizer";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Row, Tally } from "../../core/consent/tally";
import type { SentCycle } from "../../core/protocol/payload";
import { countsInWords } from "../../core/scrub/classes";
import { plural } from "../../core/words";
import "../transcript/cycle";
import { icon } from "../parts";

export interface Ticking {
  ids: string[];
  ticked: boolean;
}

/** Up to this many rows are all in the page, where a screen reader can browse them. */
const MOST_PLAIN_ROWS = 60;
const idOf = ({ id }: Row): string => id;

/** The list of cycles. Arrow keys move, Space ticks, Shift extends, and Right and Left open and close a row. */
@customElement("docket-rows")
export class Rows extends LitElement {
  @property({ attribute: false }) rows: Row[] = [];
  @property({ attribute: false }) unticked!: ReadonlySet<string>;
  @property({ attribute: false }) toolOutput = false;
  @property({ attribute: false }) culprits!: ReadonlySet<string>;
  @property({ attribute: false }) warnings!: Tally["warnings"];
  @property({ attribute: false }) expanded!: Readonly<Record<string, SentCycle>>;
  /** The row last ticked, from which Shift extends. */
  private anchor: Row | undefined;
  /** The one row in the tab order, so that Tab leaves a list of any length. */
  private focused: Row | undefined;
  private listed: Row[] = [];

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  private emit(type: string, detail?: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  private tick(row: Row, ticked: boolean, extend: boolean): void {
    const to = this.rows.indexOf(row);
    const from = extend && this.anchor && this.rows.includes(this.anchor) ? this.rows.indexOf(this.anchor) : to;
    this.anchor = row;
    this.emit("tick", {
      ids: this.rows.slice(Math.min(from, to), Math.max(from, to) + 1).map(idOf),
      ticked,
    } satisfies Ticking);
  }

  private async onKey(event: KeyboardEvent, row: Row): Promise<void> {
    const at = this.rows.indexOf(row);
    if (event.key === (this.expanded[row.id] ? "ArrowLeft" : "ArrowRight")) this.emit("expand", row.id);
    const step = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: 10,
      PageUp: -10,
      End: this.rows.length,
      Home: -this.rows.length,
    }[event.key];
    if (!step) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(this.rows.length - 1, at + step));
    const target = this.rows[index] as Row;
    if (event.shiftKey) {
      this.anchor = row;
      this.tick(target, !this.unticked.has(row.id), true);
    }
    await this.moveTo(target.number);
  }

  /** Brings a cycle into view, and gives it the focus. */
  async moveTo(number: number): Promise<void> {
    const index = this.rows.findIndex((row) => row.number === number);
    if (index < 0) return;
    const box = (): HTMLElement | null => this.querySelector(`#tick-${number}`);
    for (let frame = 0; !box() && frame < 30; frame++) {
      this.querySelector<LitVirtualizer>("lit-virtualizer")?.element(index)?.scrollIntoView({ block: "nearest" });
      await new Promise(requestAnimationFrame);
    }
    box()?.focus();
  }

  override render(): TemplateResult {
    // The virtualizer lays everything out again for a new array, so it gets one only when the rows differ.
    if (this.rows.length !== this.listed.length || this.rows.some((row, index) => row !== this.listed[index]))
      this.listed = this.rows;
    if (!this.focused || !this.rows.includes(this.focused)) this.focused = this.rows[0];
    if (this.rows.length === 0) return html`<p class="rows empty">No cycle matches.</p>`;
    const row = (each: Row, index: number): TemplateResult => this.row(each, index);
    if (this.rows.length <= MOST_PLAIN_ROWS)
      return html`<div class="rows" role="list" aria-label="Cycles">${repeat(this.rows, idOf, row)}</div>`;
    const keepInReach = ({ first, last }: { first: number; last: number }): void => {
      const at = this.rows.indexOf(this.focused as Row);
      if (at < first || at > last) this.focusOn(this.rows[first]);
    };
    return html`<lit-virtualizer
      scroller
      class="rows long"
      role="list"
      aria-label="Cycles"
      .items=${this.listed}
      .keyFunction=${idOf}
      .renderItem=${row}
      @visibilityChanged=${keepInReach}
    ></lit-virtualizer>`;
  }

  private focusOn(row: Row | undefined): void {
    this.focused = row;
    this.requestUpdate();
  }

  private row(row: Row, index: number): TemplateResult {
    const ticked = !this.unticked.has(row.id);
    const sent = this.expanded[row.id];
    const removed = countsInWords((this.toolOutput ? row.withOutput : row.plain).redactions).join(", ");
    const tab = row === this.focused ? 0 : -1;
    return html`<div
      role="listitem"
      aria-posinset=${index + 1}
      aria-setsize=${this.rows.length}
      class=${ticked ? "item" : "item unticked"}
      @focusin=${() => this.focusOn(row)}
    >
      <div class="row">
        <input
          id="tick-${row.number}"
          type="checkbox"
          tabindex=${tab}
          aria-label="Cycle ${row.number}: ${row.title}"
          aria-describedby="about-${row.number}"
          .checked=${live(ticked)}
          @click=${(event: MouseEvent) => this.tick(row, !ticked, event.shiftKey)}
          @keydown=${(event: KeyboardEvent) => this.onKey(event, row)}
        />
        <button
          class="opener"
          tabindex=${tab}
          aria-expanded=${Boolean(sent)}
          @click=${() => this.emit("expand", row.id)}
        >
          ${icon(sent ? "chevron-down" : "chevron-right")}<span class="number">${row.number}</span
          ><span class="title">${row.title || "No prompt text"}</span>
        </button>
        <span class="about" id="about-${row.number}">
          ${this.culprits.has(row.id) ? html`<span class="culprit">${icon("target")} wrote the lines</span>` : nothing}
          ${row.damaged ? html`<span>${icon("warning")} damaged</span>` : nothing}
          ${removed ? html`<span>${icon("shield")} ${removed}</span>` : nothing}
          ${row.toolCalls ? html`<span class="calls">${plural(row.toolCalls, "tool call")}</span>` : nothing}
        </span>
      </div>
      ${this.warnings
        .get(row.id)
        ?.slice(0, 3)
        .map(
          ({ from, excerpt }) =>
            html`<p class="repeat">
              ${icon("warning")} Repeats text from cycle ${from}, which is unticked: <q>${excerpt}</q>
              <button class="link" tabindex=${tab} @click=${() => this.tick(row, false, false)}>
                Untick cycle ${row.number}
              </button>
              <button
                class="link"
                tabindex=${tab}
                @click=${() => this.emit("mark-repeat", { number: row.number, from })}
              >
                Redact that text
              </button>
            </p>`,
        )}
      ${
        sent
          ? html`<div class="sent">
              <p class="quiet">
                ${ticked ? "Exactly what will be sent." : "Unticked: none of this will be sent."}
                <button
                  class="link"
                  tabindex=${tab}
                  @mousedown=${(event: Event) => event.preventDefault()}
                  @click=${() => this.emit("mark", row.number)}
                >
                  Redact selected text everywhere
                </button>
              </p>
              <docket-cycle exact .cycle=${sent}></docket-cycle>
            </div>`
          : nothing
      }
    </div>`;
  }
}
