import { html, type TemplateResult } from "lit";

export const icon = (name: string): TemplateResult =>
  html`<span class="codicon codicon-${name}" aria-hidden="true"></span>`;

export const banner = (kind: "info" | "warning" | "error", content: unknown): TemplateResult =>
  html`<div class="banner ${kind}" role=${kind === "info" ? "status" : "alert"}>${icon(kind)}<div>${content}</div></div>`;
