import { html, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { countsInWords } from "../../core/scrub/classes";
import { localTime, plural, sizeInWords } from "../../core/words";
import type { AskView, Link, Review } from "../messages";
import { banner, icon } from "../parts";
import { InboxElement } from "./element";
import { STATUS_ICONS } from "./icons";

/** 1, 2, 3, 7 as "1–3, 7". */
function ranges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(", ");
}

/** One ask: who wants what and why, and then either the decision or what came of it. */
@customElement("docket-ask")
export class AskDetail extends InboxElement {
  @property({ attribute: false }) ask!: AskView;
  @property({ attribute: false }) link!: Extract<Link, { kind: "linked" }>;
  @property({ attribute: false }) review!: Review;
  @property({ attribute: false }) practice = false;

  override render(): TemplateResult {
    const { ask } = this;
    const { incident } = ask;
    const waiting = ask.status === "waiting";
    return html`
      <header>
        <h1>
          ${ask.asker ? `${ask.asker} ${waiting ? "asks" : "asked"} for a transcript` : "A critical incident's transcript"}
        </h1>
        <span class="status ${ask.status}">${icon(STATUS_ICONS[ask.status])} ${ask.label}</span>
      </header>
      <blockquote>${ask.reason}</blockquote>
      <dl class="facts">
        <dt>Incident</dt>
        <dd>${incident.name}, ${incident.severity} severity, in ${incident.repo}</dd>
        <dt>Commit</dt>
        <dd><code>${incident.commit.slice(0, 7)}</code> ${incident.subject}</dd>
        <dt>Session</dt>
        <dd>${this.session(waiting)}</dd>
        <dt>${waiting ? "Lapses" : "Asked"}</dt>
        <dd>${localTime(waiting ? ask.lapsesAt : ask.askedAt)}</dd>
      </dl>
      ${this.problemBanner()}
      ${
        waiting
          ? html`<docket-review .review=${this.review} .ask=${ask} .link=${this.link}></docket-review>`
          : this.outcome()
      }
    `;
  }

  private session(waiting: boolean): TemplateResult {
    const { id, sessions, chosen } = this.ask;
    const session = sessions[chosen ?? -1];
    const choose = (index: number | null): Promise<void> => this.act({ type: "choose", askId: id, chosen: index });
    if (sessions.length === 0) return html`None on this machine`;
    if (!session && !waiting) return html`You disputed the attribution`;
    return html`<details>
      <summary>
        ${
          session ? `${session.label}, ${session.confidence} confidence` : "You disputed the attribution"
        }${sessions.length > 1 ? ` (${sessions.length} sessions contributed)` : ""}
      </summary>
      ${sessions.map(
        (each, index) => html`
          ${
            waiting && sessions.length > 1
              ? html`<label
                  ><input
                    type="radio"
                    name="session"
                    .checked=${live(index === chosen)}
                    @change=${() => choose(index)}
                  />
                  ${each.label}, ${each.confidence} confidence</label
                >`
              : nothing
          }
          ${
            waiting || index === chosen
              ? html`<ul>
                  ${each.evidence.map((line) => html`<li>${line}</li>`)}
                </ul>`
              : nothing
          }
        `,
      )}
      <p class="quiet">
        Only you see this evidence.
        ${
          waiting && session
            ? html`<button class="link" @click=${() => choose(null)}>
                Dispute: no session of mine is behind this
              </button>`
            : nothing
        }
      </p>
    </details>`;
  }

  private outcome(): TemplateResult {
    const { id, status, explanation, denial, sent, reads } = this.ask;
    const removed = countsInWords(sent?.redactions ?? {}).join(", ");
    return html`
      ${banner(["sending", "denying", "revoking"].includes(status) ? "warning" : "info", explanation)}
      <div class="actions">
        ${
          status === "granted" || status === "sending"
            ? html`<button
                class="primary"
                ?disabled=${this.busy}
                @click=${() => this.act({ type: "revoke", askId: id })}
              >
                Revoke
              </button>`
            : nothing
        }
        ${
          status === "revoking" && !this.practice
            ? html`<button class="secondary" @click=${() => this.request({ type: "command", name: "openHub" })}>
                Revoke on the Hub
              </button>`
            : nothing
        }
      </div>
      ${
        denial
          ? html`<h2>Your reason</h2>
              <blockquote>${denial}</blockquote>`
          : nothing
      }
      ${
        sent
          ? html` <h2>What you granted</h2>
              <dl class="facts">
                <dt>Cycles</dt>
                <dd>
                  ${ranges(sent.cycles)}${sent.heldBack ? `, with ${plural(sent.heldBack, "cycle")} held back` : ""}
                </dd>
                <dt>Content</dt>
                <dd>${sizeInWords(sent.bytes)}, ${sent.toolOutput ? "with" : "without"} tool output</dd>
                <dt>Removed</dt>
                <dd>${removed || "Nothing"}</dd>
                <dt>Decided</dt>
                <dd>${localTime(sent.at)}${sent.automatic ? ", by your auto-grant" : ""}</dd>
              </dl>
              <h2>Who opened it</h2>
              ${
                reads.length
                  ? html`<ul>
                      ${reads.map(({ reader, at }) => html`<li>${reader}, ${localTime(at)}</li>`)}
                    </ul>`
                  : html`<p class="quiet">Nobody, as of the last check.</p>`
              }`
          : nothing
      }
    `;
  }
}
