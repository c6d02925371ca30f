import { createRequire } from "node:module";

/** The very bundle that the extension runs. */
export function lsp(): void {
  createRequire(__filename)("./language-server.js");
}
