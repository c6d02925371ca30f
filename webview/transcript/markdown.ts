import MarkdownIt from "markdown-it";

export const PLACEHOLDER = /(\[REDACTED:[a-z-]+?(?:-\d+)?\])/g;

/** A transcript is untrusted text. HTML stays text, and with links and images off, nothing in it can load or run. */
const markdown = new MarkdownIt({ html: false, breaks: true }).disable(["image", "link", "autolink", "reference"]);

// Table cells get their alignment as an inline style, which the content security policy refuses.
for (const cell of ["th", "td"]) markdown.renderer.rules[`${cell}_open`] = () => `<${cell}>`;
markdown.renderer.rules.heading_open = () => '<p class="heading">';
markdown.renderer.rules.heading_close = () => "</p>";
markdown.renderer.rules.fence = (tokens, index) =>
  `<pre>${markdown.utils.escapeHtml(tokens[index]?.content ?? "")}</pre>`;

export const renderMarkdown = (text: string): string => markdown.render(text).replace(PLACEHOLDER, "<mark>$1</mark>");
