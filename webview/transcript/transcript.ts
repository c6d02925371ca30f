import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Payload, SentCycle } from "../../core/protocol/payload";
import { countsInWords } from "../../core/scrub/classes";
import { plural } from "../../core/words";
import "./cycle";
import type { CycleView } from "./cycle";
import { highlight } from "./highlight";

const textOf = ({ prompt, steps }: SentCycle): string =>
  [
    prompt,
    ...steps.flatMap((step) =>
      step.kind === "reply"
        ? step.text
        : step.kind === "tool"
          ? [step.name, ...step.input.map(({ value }) => value), step.output ?? ""]
          : [],
    ),
  ].join("\n");

/** A whole payload, as the hub's reader shows it. */
@customElement("docket-transcript")
export class Transcript extends LitElement {
  static override styles = css`
    :host { display: block; max-width: 900px; }
    header { display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: center; justify-content: space-between; }
    input { padding: 5px 8px; border: 1px solid var(--docket-quiet); border-radius: 4px; background: none; color: inherit; font: inherit; }
    input::placeholder { color: var(--docket-quiet); }
    section { margin-top: 20px; content-visibility: auto; contain-intrinsic-size: auto 240px; }
    h2 { margin: 0 0 6px; font-size: 1em; }
    a { color: var(--docket-link); text-decoration: none; }
    p { margin: 0; color: var(--docket-quiet); }
    .gap { margin-top: 20px; padding: 10px; border: 1px dashed var(--docket-quiet); border-radius: 4px; text-align: center; }
  `;

  @property({ attribute: false }) payload!: Payload;
  @state() private query = "";

  /** A browser does not look for a fragment's target inside a shadow root. */
  private readonly reveal = async (): Promise<void> => {
    await this.cycles();
    (this.renderRoot as ShadowRoot).getElementById(location.hash.slice(1))?.scrollIntoView();
  };

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener("hashchange", this.reveal);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    removeEventListener("hashchange", this.reveal);
    highlight([], "");
  }

  override firstUpdated(): void {
    void this.reveal();
  }

  override async updated(): Promise<void> {
    highlight(
      (await this.cycles()).map(({ renderRoot }) => renderRoot),
      this.query.trim(),
    );
  }

  /** The cycles on show, once each has drawn itself. */
  private async cycles(): Promise<CycleView[]> {
    const views = [...this.renderRoot.querySelectorAll<CycleView>("docket-cycle")];
    await Promise.all(views.map(({ updateComplete }) => updateComplete));
    return views;
  }

  override render(): TemplateResult {
    const query = this.query.trim().toLowerCase();
    let number = 0;
    let shown = 0;
    const items = this.payload.items.map((item) => {
      number += item.kind === "gap" ? item.count : 1;
      if (item.kind === "gap")
        return query ? nothing : html`<p class="gap">${plural(item.count, "cycle")} not shared</p>`;
      if (query && !textOf(item).toLowerCase().includes(query)) return nothing;
      const id = `cycle-${number}`;
      shown++;
      return html`<section id=${id}>
        <h2><a href="#${id}">Cycle ${number}</a></h2>
        <docket-cycle .cycle=${item} ?unfolded=${Boolean(query)}></docket-cycle>
      </section>`;
    });
    const removed = countsInWords(this.payload.redactions).join(", ");
    const search = (event: InputEvent): void => {
      this.query = (event.target as HTMLInputElement).value;
    };
    return html`
      <header>
        <p role="status">${query ? `Found in ${plural(shown, "cycle")}.` : `${shown} of ${plural(number, "cycle")} shared. ${removed ? `Removed: ${removed}.` : "Nothing was redacted."}`}</p>
        <input type="search" aria-label="Search the transcript" placeholder="Search" @input=${search} />
      </header>
      ${items}
    `;
  }
}
