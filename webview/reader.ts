import { html, LitElement, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Payload } from "../core/protocol/payload";
import "./transcript/transcript";

const CHECK_EVERY = 1000;
/** A reader that cannot confirm its grant for this long closes, or going offline would outlast a revoke. */
const PATIENCE = 10_000;

class Closed extends Error {}

/** The hub's reader. It holds the transcript only in memory, and only while the hub says that the grant is live. */
@customElement("docket-reader")
export class Reader extends LitElement {
  @property() ask = "";
  @state() private payload: Payload | undefined;
  @state() private closed = "";
  private confirmedAt = 0;
  private timer = 0;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  override async firstUpdated(): Promise<void> {
    addEventListener("pagehide", () => this.close("Reload the page to open the transcript again."));
    // A hidden tab's timers are slowed, so the check is also made the moment that it is looked at.
    document.addEventListener("visibilitychange", () => void this.confirm());
    try {
      this.payload = await this.request<Payload>("POST", "transcript", 120_000);
      this.confirmedAt = Date.now();
      this.timer = window.setInterval(() => void this.confirm(), CHECK_EVERY);
    } catch (error) {
      this.close(
        error instanceof Closed ? error.message : "The transcript could not be loaded. Reload the page to try again.",
      );
    }
  }

  private async request<Reply>(method: string, what: string, timeout: number): Promise<Reply> {
    const response = await fetch(`/asks/${this.ask}/${what}`, {
      method,
      headers: { accept: "application/json" },
      signal: AbortSignal.timeout(timeout),
    });
    const body = await response.json();
    if (!response.ok) throw new (response.status < 500 ? Closed : Error)(body.error);
    return body;
  }

  private async confirm(): Promise<void> {
    if (!this.payload) return;
    try {
      await this.request("GET", "status", 3000);
      this.confirmedAt = Date.now();
    } catch (error) {
      if (error instanceof Closed) this.close(error.message);
      else if (Date.now() - this.confirmedAt > PATIENCE)
        this.close("The hub cannot confirm that this grant is still live. Reload the page to try again.");
    }
  }

  private close(why: string): void {
    clearInterval(this.timer);
    this.payload = undefined;
    this.closed = why;
  }

  override render(): TemplateResult {
    if (this.closed) return html`<p class="problem" role="alert">${this.closed}</p>`;
    return this.payload
      ? html`<docket-transcript class="card" .payload=${this.payload}></docket-transcript>`
      : html`<p class="quiet" role="status">Opening the transcript…</p>`;
  }
}
