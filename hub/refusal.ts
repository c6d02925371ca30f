import type { ContentfulStatusCode } from "hono/utils/http-status";

/** A request that the hub turns down. The message is shown to whoever made it. */
export class Refusal extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function found<Row>(row: Row | undefined, what: string): Row {
  if (row === undefined) throw new Refusal(404, `There is no such ${what}.`);
  return row;
}
