import { html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { DecisionState, Query } from "../../core/decisions/record";
import { normaliseName } from "../../core/policy/distributions";
import { localTime, plural } from "../../core/words";
import type { History, HistoryRow } from "../../language-server/protocol";
import { banner, icon } from "../parts";
import type { HistoryMessage, HistoryRequest } from "./messages";

declare function acquireVsCodeApi(): { postMessage(message: HistoryRequest): void };

const editor = acquireVsCodeApi();
const PAGE_SIZE = 25;

@customElement("docket-history")
export class HistoryView extends LitElement {
  @state() private history: History | undefined;
  @state() private predicted = false;
  @state() private failure = "";
  /** The cursor of each page before this one. */
  @state() private cursors: string[] = [];
  private query: Query = {};
  private turn = 0;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  override firstUpdated(): void {
    addEventListener("message", ({ data }: MessageEvent<HistoryMessage>) => {
      if (data.type === "failed") this.failure = data.message;
      if (data.type === "page" && data.turn === this.turn) this.history = data.history;
      if (data.type !== "start") return;
      this.predicted = data.predicted;
      this.query = { repository: data.repository, state: "deny" };
      this.load([]);
    });
    editor.postMessage({ type: "ready" });
  }

  private load(cursors: string[]): void {
    this.cursors = cursors;
    this.failure = "";
    // Its cursor belongs to the page that is being left.
    this.history &&= { ...this.history, next: null };
    editor.postMessage({
      type: "query",
      turn: ++this.turn,
      query: { ...this.query, limit: PAGE_SIZE, cursor: cursors.at(-1) },
    });
  }

  private filter(event: Event): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const [repository, resource, state, rule, source, from, to] = [
      "repository",
      "resource",
      "state",
      "rule",
      "source",
      "from",
      "to",
    ].map((name) => String(form.get(name) ?? "").trim() || undefined);
    const unix = (time: string | undefined, extra: number): number | undefined =>
      time ? Date.parse(time) / 1000 + extra : undefined;
    this.query = {
      repository,
      resource: resource?.includes("/") ? resource : resource && normaliseName(resource),
      state: state as DecisionState | undefined,
      rule,
      source,
      from: unix(from, 0),
      to: unix(to, 59),
    };
    this.load([]);
  }

  override render(): TemplateResult {
    const { history, predicted, cursors } = this;
    // A what-if arrives whole, and is paged here.
    const rows = predicted
      ? history?.rows.slice(cursors.length * PAGE_SIZE, (cursors.length + 1) * PAGE_SIZE)
      : history?.rows;
    const next = predicted
      ? (history?.rows.length ?? 0) > (cursors.length + 1) * PAGE_SIZE
        ? "more"
        : null
      : history?.next;
    const problem = this.failure || (history?.problem && `${history.problem} These records may be out of date.`);
    return html`<main>
      <h1>${predicted ? "Predicted changes" : "Recorded decisions"}</h1>
      ${
        predicted
          ? html`<p class="quiet">
              ${plural(history?.rows.length ?? 0, "recorded request")} would or might fare differently under the unsaved
              text. <button class="link" @click=${() => this.load([])}>Refresh</button>
            </p>`
          : this.filters()
      }
      ${problem ? banner("warning", problem) : nothing}
      ${
        rows?.length
          ? html`<ul class="decisions">
              ${rows.map((row) => this.row(row))}
            </ul>`
          : html`<p class="empty" role="status">
              ${rows ? "No retained record matches." : this.failure ? "" : "Loading…"}
            </p>`
      }
      <div class="actions">
        <button class="secondary" ?disabled=${cursors.length === 0} @click=${() => this.load(cursors.slice(0, -1))}>
          Newer
        </button>
        <button class="secondary" ?disabled=${!next} @click=${() => next && this.load([...cursors, next])}>
          Older
        </button>
      </div>
    </main>`;
  }

  private filters(): TemplateResult {
    const { repository, state: outcome } = this.query;
    const names = new Set([...(this.history?.repositories ?? []), ...(repository ? [repository] : [])]);
    const option = (value: string, label: string, chosen: string | undefined): TemplateResult =>
      html`<option value=${value} .selected=${live(value === (chosen ?? ""))}>${label}</option>`;
    return html`<form class="filters" @change=${this.filter} @submit=${this.filter}>
      <label
        >Index<select name="repository">
          ${option("", "Any", repository)}${[...names].map((name) => option(name, name, repository))}
        </select></label
      >
      <label
        >Outcome<select name="state">
          ${["", "deny", "wait", "allow"].map((each) => option(each, each || "Any", outcome))}
        </select></label
      >
      <label>Project<input type="search" name="resource" /></label>
      <label>Rule<input type="search" name="rule" /></label>
      <label>Source<input type="search" name="source" /></label>
      <label>From<input type="datetime-local" name="from" /></label>
      <label>To<input type="datetime-local" name="to" /></label>
    </form>`;
  }

  private row({ decision, outcome, freshness, prediction }: HistoryRow): TemplateResult {
    const { artifact, resource, repository, rule, reason, source, state: result, evaluated_at_unix } = decision;
    return html`<li>
      <button title="Go to the rule" @click=${() => editor.postMessage({ type: "jump", decision })}>
        ${icon(
          prediction
            ? "lightbulb"
            : result === "allow"
              ? "pass"
              : rule === "release-delay" || result === "wait"
                ? "watch"
                : "error",
        )}
        <span><b>${artifact ?? resource}</b> ${prediction ?? outcome}</span>
        ${prediction ? html`<span>Recorded: ${outcome}</span>` : nothing}
        ${rule ? html`<span>${rule}: ${reason}</span>` : nothing}
        <span class="quiet"
          >${repository}${source ? `, from ${source}` : ""} · ${localTime(evaluated_at_unix * 1000)} ·
          ${freshness}</span
        >
      </button>
    </li>`;
  }
}
