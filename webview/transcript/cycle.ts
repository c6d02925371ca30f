import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { unsafeHTML } from "lit/directives/unsafe-html.js";
import type { SentCycle, SentStep } from "../../core/protocol/payload";
import { PLACEHOLDER, renderMarkdown } from "./markdown";

const NOTES = {
  image: "An attached image or file was left out.",
  interrupted: "The developer interrupted the agent.",
  damaged: "A record here was damaged, and could not be read.",
};

const marked = (text: string): unknown[] =>
  text.split(PLACEHOLDER).map((part, index) => (index % 2 ? html`<mark>${part}</mark>` : part));

function field({ name, value }: { name: string; value: string }): TemplateResult {
  const side = /^old_?(?:str|text)/i.test(name) ? "removed" : /^new_?(?:str|text)/i.test(name) ? "added" : "";
  const isPatch = /^\*\*\* Begin Patch|^@@ /m.test(value);
  const lines =
    isPatch &&
    value
      .split("\n")
      .map(
        (line) =>
          html`<span class=${line[0] === "+" ? "added" : line[0] === "-" ? "removed" : ""}>${marked(line)}\n</span>`,
      );
  const block = side || value.includes("\n") || /^(?:command|cmd)$/.test(name);
  return html`<dt>${marked(name)}</dt><dd>${block ? html`<pre class=${side}>${lines || marked(value)}</pre>` : html`<code>${marked(value)}</code>`}</dd>`;
}

/** One cycle of a payload. The inbox shows it with `exact`, as the characters that are sent; the reader renders replies. */
@customElement("docket-cycle")
export class CycleView extends LitElement {
  static override styles = css`
    :host { display: block; overflow-wrap: anywhere; }
    .prompt { padding: 8px 12px; border-left: 3px solid var(--docket-link); background: var(--docket-code); }
    .prompt, .exact, pre { white-space: pre-wrap; }
    .step { margin: 10px 0; }
    .subagent { margin-left: 4px; padding-left: 14px; border-left: 1px dashed var(--docket-quiet); }
    .tool { padding: 6px 10px; border: 1px solid var(--docket-line); border-radius: 4px; }
    dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 3px 12px; margin: 4px 0 0; align-items: baseline; }
    dt, .quiet, summary { color: var(--docket-quiet); font-size: 0.92em; }
    dd { margin: 0; }
    pre, code { font-family: var(--docket-mono); font-size: 0.92em; }
    pre { margin: 0; padding: 4px 8px; border-radius: 3px; background: var(--docket-code); }
    pre > span { display: block; }
    .added { background: var(--docket-added); }
    .removed { background: var(--docket-removed); }
    mark { border-radius: 3px; background: var(--docket-mark); color: inherit; font-family: var(--docket-mono); font-size: 0.92em; }
    ::highlight(found) { background: #ffd33d; color: #000; }
    p { margin: 6px 0; }
    .heading { font-weight: 600; }
    blockquote { margin: 6px 0; padding-left: 12px; border-left: 3px solid var(--docket-line); }
    table { margin: 6px 0; border-collapse: collapse; }
    th, td { padding: 2px 8px; border: 1px solid var(--docket-line); }
    summary { margin-top: 4px; cursor: pointer; }
    @media (max-width: 520px) { dl { grid-template-columns: minmax(0, 1fr); } }
  `;

  @property({ attribute: false }) cycle!: SentCycle;
  @property({ type: Boolean }) exact = false;
  /** Unfolds tool output, as for a search. */
  @property({ type: Boolean }) unfolded = false;

  override render(): TemplateResult {
    const { prompt, steps } = this.cycle;
    return html`
      <div class="prompt">${prompt ? marked(prompt) : html`<span class="quiet">No prompt text was recorded.</span>`}</div>
      ${steps.map((step, index) => html`<div class="step ${step.subagent ? "subagent" : ""}">${step.subagent && !steps[index - 1]?.subagent ? html`<div class="quiet">Sub-agent</div>` : nothing}${this.step(step)}</div>`)}
    `;
  }

  private step(step: SentStep): unknown {
    if (step.kind === "note") return html`<i class="quiet">${NOTES[step.note]}</i>`;
    if (step.kind === "reply")
      return this.exact ? html`<div class="exact">${marked(step.text)}</div>` : unsafeHTML(renderMarkdown(step.text));
    return html`<div class="tool">
      <b>${marked(step.name)}</b> ${step.failed ? html`<span class="quiet">failed or was refused</span>` : nothing}
      ${step.input.length ? html`<dl>${step.input.map(field)}</dl>` : nothing}
      ${step.output === undefined ? nothing : html`<details ?open=${this.exact || this.unfolded}><summary>Output</summary><pre>${marked(step.output)}</pre></details>`}
    </div>`;
  }
}
