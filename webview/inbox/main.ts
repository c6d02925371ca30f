import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import { localTime } from "../../core/words";
import type { AskView, Link, Page, Review } from "../messages";
import "./ask";
import { banner, icon } from "../parts";
import { InboxElement } from "./element";
import { onHostMessage } from "./host";
import { STATUS_ICONS } from "./icons";
import "./review";

type Linked = Extract<Link, { kind: "linked" }>;

const ABOUT_DELEGATION =
  "This is permission to ask, never to read. Off stops new requests, and leaves your grants as they are.";
const ABOUT_AUTO_GRANT =
  "Sends the whole session, scrubbed and without tool output, before you have seen it. Your team sets severity. " +
  "It covers later incidents with a high-confidence match, skips sessions that you once denied, trimmed or " +
  "revoked, stops at 3 a day, and always tells you.";

@customElement("docket-inbox")
export class Inbox extends InboxElement {
  @state() private page: Page | undefined;
  @state() private review: Review = { phase: "none" };

  override firstUpdated(): void {
    onHostMessage((message) => {
      if (message.type === "page") this.page = message.page;
      if (message.type === "review") this.review = message.review;
    });
    void this.request({ type: "ready" });
  }

  private command(name: "link" | "checkNow" | "openHub" | "tryIt", label: string, kind = "secondary"): TemplateResult {
    return html`<button class=${kind} @click=${() => this.request({ type: "command", name })}>${label}</button>`;
  }

  override render(): TemplateResult {
    const { page } = this;
    if (!page) return html`<main><p class="quiet" role="status">Loading…</p></main>`;
    const { link, open } = page;
    if (open && "session" in open) {
      return html`<main>
        <h1>What this session would send</h1>
        <p class="quiet">
          ${open.session}. Nobody has asked for it, and nothing is sent from here. Your ticks and redactions are kept
          for any later request.
        </p>
        ${keyed(open.session, html`<docket-review .review=${this.review}></docket-review>`)}
      </main>`;
    }
    if (link.kind === "linked") return this.linked(page, link);
    if (link.kind === "unlinked") {
      return html`<main>
        <h1>Docket Inbox</h1>
        <p>
          Link this machine to your team's hub to answer requests for coding-agent transcripts. Until then, Docket
          contacts no hub.
        </p>
        <div class="actions">
          ${this.command("link", "Link to Hub", "primary")} ${this.command("tryIt", "Try It with Sample Data")}
        </div>
      </main>`;
    }
    return html`<main>
      <h1>Docket cannot read its records</h1>
      ${banner("error", link.message)}
      <p>
        Nothing is shown as granted, and nothing more will be sent.
        <b>Copies that you granted earlier may still be readable.</b> You can revoke them on your page on the hub.
      </p>
      <p>Linking again starts a new log and keeps the old one. Your agents' sessions are untouched.</p>
      <div class="actions">
        ${link.canOpenHub ? this.command("openHub", "Revoke on the Hub", "primary") : nothing}
        ${this.command("link", "Link Again")}
      </div>
    </main>`;
  }

  private linked({ asks, open, practice }: Page, link: Linked): TemplateResult {
    const current = asks.find(({ id }) => open && "askId" in open && id === open.askId);
    const none = asks.length ? "No request is waiting for you." : "Nobody has asked you for a transcript.";
    const empty = html`<h1>Docket Inbox</h1>
      <p class="empty">${icon("inbox")} ${none}</p>`;
    const others = asks.filter((each) => each !== current);
    return html`<main>
      ${
        practice
          ? banner("info", "This is practice with sample data. The team is imagined, and nothing leaves this machine.")
          : nothing
      }
      ${link.warnings.map((warning) => banner("warning", warning))}
      ${
        current
          ? keyed(
              current.id,
              html`<docket-ask
                .ask=${current}
                .link=${link}
                .practice=${practice}
                .review=${this.review}
              ></docket-ask>`,
            )
          : empty
      }
      ${
        others.length
          ? html`<h2>${current ? "Other requests" : "History"}</h2>
              <ul class="history">
                ${others.map((each) => this.historyRow(each))}
              </ul>`
          : nothing
      }
      <footer>
        <h2>Standing decisions on this machine</h2>
        ${this.toggle("delegation", link.delegation, true, `${link.team} may ask me for transcripts`, ABOUT_DELEGATION)}
        ${this.toggle(
          "auto-grant",
          link.autoGrant,
          link.delegation,
          "Auto-grant critical incidents attributed to me",
          ABOUT_AUTO_GRANT,
        )}
        ${this.problemBanner()}
        <p class="quiet">
          ${link.sync} ${this.command("checkNow", "Check now", "link")}
          ${practice ? nothing : html`· ${this.command("openHub", "My page on the hub", "link")}`}
        </p>
      </footer>
    </main>`;
  }

  private historyRow(ask: AskView): TemplateResult {
    return html`<li>
      <button @click=${() => this.request({ type: "open", askId: ask.id }).then(() => scrollTo(0, 0))}>
        ${icon(STATUS_ICONS[ask.status])}
        <span class="title">${ask.incident.name} ${ask.incident.subject}</span>
        <span class="quiet">${ask.label} · ${ask.asker ?? "auto-grant"} · ${localTime(ask.askedAt)}</span>
      </button>
    </li>`;
  }

  private toggle(
    which: "delegation" | "auto-grant",
    on: boolean,
    enabled: boolean,
    label: string,
    description: string,
  ): TemplateResult {
    return html`<div class="switch">
      <input
        id=${which}
        type="checkbox"
        role="switch"
        aria-describedby="${which}-about"
        .checked=${live(on)}
        ?disabled=${!enabled}
        @change=${() => this.act({ type: "switch", which, on: !on })}
      />
      <label for=${which}>${label}</label>
      <p id="${which}-about" class="quiet">${description}</p>
    </div>`;
  }
}
