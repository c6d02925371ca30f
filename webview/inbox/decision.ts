import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Tally } from "../../core/consent/tally";
import { LARGEST_PAYLOAD, LONGEST_REASON } from "../../core/protocol/terms";
import { countsInWords } from "../../core/scrub/classes";
import { DAY, durationInWords, HOUR, localTime, plural, sizeInWords } from "../../core/words";
import type { AskView, Link } from "../messages";
import { banner, icon } from "../parts";
import { InboxElement } from "./element";

const SHORTER = [HOUR, 8 * HOUR, DAY, 3 * DAY, 7 * DAY, 14 * DAY, 30 * DAY];

/** What will leave, until when, and the two answers. Without `total` there is nothing to grant, and only Deny is left. */
@customElement("docket-decision")
export class Decision extends InboxElement {
  @property({ attribute: false }) ask: AskView | undefined;
  @property({ attribute: false }) link: Extract<Link, { kind: "linked" }> | undefined;
  @property({ attribute: false }) total: Tally | undefined;
  @property({ attribute: false }) outOf = 0;
  @property({ attribute: false }) selection:
    | (() => { digest: string; ticked: string[]; toolOutput: boolean })
    | undefined;
  /** A reason to offer, when the session is gone. */
  @property({ attribute: false }) suggestion = "";
  @state() private denying = false;
  /** The saved choice of how long a grant lasts. A choice made on this page outranks it. */
  @property({ attribute: false }) saved: number | null = null;
  @state() private chosen: number | undefined;

  private async toggleDenying(): Promise<void> {
    this.denying = !this.denying;
    await this.updateComplete;
    this.querySelector<HTMLElement>(this.denying ? "textarea" : ".deny")?.focus();
  }

  override render(): TemplateResult {
    const { total, ask, link } = this;
    return html`
      ${total ? this.summary(total) : nothing} ${this.problemBanner()}
      ${ask && link ? (this.denying || this.suggestion ? this.denyForm(ask) : this.answers(ask, link)) : nothing}
    `;
  }

  private summary({ cycles, bytes, redactions, warnings }: Tally): TemplateResult {
    const removed = countsInWords(redactions).join(", ");
    return html`
      <p class="summary" role="status">
        <span>${icon("checklist")} ${cycles} of ${plural(this.outOf, "cycle")}, ${sizeInWords(bytes)}</span>
        <span>${icon("shield")} ${removed ? `Removes ${removed}` : "Nothing to remove was found"}</span>
        ${
          warnings.size
            ? html`<span
                >${icon("warning")} ${plural(warnings.size, "ticked cycle repeats", "ticked cycles repeat")} unticked
                text</span
              >`
            : nothing
        }
      </p>
      ${
        bytes > LARGEST_PAYLOAD
          ? banner(
              "warning",
              'A grant can hold 20 MB at most. Leave out tool output, untick some cycles, or use "Only these".',
            )
          : nothing
      }
    `;
  }

  private answers({ id }: AskView, { grantDays, clockOffset }: Extract<Link, { kind: "linked" }>): TemplateResult {
    const { total, selection } = this;
    const longest = grantDays * DAY;
    const now = Date.now() + clockOffset;
    const duration = Math.min(this.chosen ?? this.saved ?? longest, longest);
    const endsAt = now + duration;
    const grantable = total && total.cycles > 0 && total.bytes <= LARGEST_PAYLOAD && !this.busy;
    const choose = (event: Event): void => {
      this.chosen = Number((event.target as HTMLSelectElement).value);
      void this.request({ type: "duration", duration: this.chosen < longest ? this.chosen : null });
    };
    return html`<div class="actions">
      <button
        class="primary"
        ?disabled=${!grantable}
        @click=${() => selection && this.act({ type: "grant", askId: id, ...selection(), endsAt })}
      >
        ${total ? `Grant ${plural(total.cycles, "cycle")}` : "Grant"}
      </button>
      <button class="secondary deny" @click=${() => this.toggleDenying()}>Deny…</button>
      <label>
        Readable until
        <select @change=${choose}>
          ${[longest, ...SHORTER.filter((each) => each < longest).reverse()].map(
            (each) =>
              html`<option value=${each} .selected=${each === duration}>
                ${localTime(now + each)} (${durationInWords(each / 1000)})
              </option>`,
          )}
        </select>
      </label>
    </div>`;
  }

  private denyForm({ id, asker }: AskView): TemplateResult {
    const send = (): Promise<void> =>
      this.act({ type: "deny", askId: id, reason: this.querySelector("textarea")?.value ?? "" });
    return html`
      <label class="stacked"
        >Your reason, which ${asker ?? "your team"} will see<textarea
          rows="2"
          maxlength=${LONGEST_REASON}
          .value=${this.suggestion}
        ></textarea>
      </label>
      <div class="actions">
        <button class="primary" ?disabled=${this.busy} @click=${send}>Deny Request</button>
        ${this.suggestion ? nothing : html`<button class="secondary" @click=${() => this.toggleDenying()}>Cancel</button>`}
      </div>
    `;
  }
}
