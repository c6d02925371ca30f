import type { ZodType } from "zod";
import { codeOf, DocketError } from "../errors";
import { API } from "../protocol/terms";
import type { Ask, GrantQuery, LinkReply, LinkRequest, SyncReply, SyncRequest } from "../protocol/wire";
import { parsed } from "../sessions/json";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export class HubError extends DocketError {
  constructor(
    message: string,
    /** Set only when the hub itself said why, rather than something in between. */
    readonly code?: string,
  ) {
    super(message);
  }
}

const LARGEST_REPLY = 16 << 20;

async function textOf(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > LARGEST_REPLY) throw new Error("its reply is over 16 MiB");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** The only code that talks to a hub. A call gives a whole, valid reply or throws. */
export class HubClient {
  constructor(
    private readonly fetch: Fetch,
    private readonly origin: string,
    private readonly token?: string,
  ) {}

  link(request: LinkRequest): Promise<LinkReply> {
    return this.send("POST", "/link", (wire) => wire.LinkReply, JSON.stringify(request));
  }

  sync(request: SyncRequest): Promise<SyncReply> {
    return this.send("POST", "/sync", (wire) => wire.SyncReply, JSON.stringify(request));
  }

  grant(askId: string, terms: GrantQuery, payload: Buffer): Promise<Ask> {
    return this.send(
      "PUT",
      `/asks/${askId}/grant?${new URLSearchParams({ ...terms, endsAt: String(terms.endsAt) })}`,
      (wire) => wire.Ask,
      new Uint8Array(payload),
      300,
    );
  }

  async unlink(): Promise<void> {
    await this.send("DELETE", "/device", (wire) => wire.Unlinked);
  }

  private async send<Reply>(
    method: string,
    path: string,
    schema: (wire: typeof import("../protocol/wire")) => ZodType<Reply>,
    body?: BodyInit,
    seconds = 20,
  ): Promise<Reply> {
    const headers = {
      "content-type": path.includes("/grant?") ? "application/octet-stream" : "application/json",
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    let response: Response;
    let json: unknown;
    try {
      // A redirect would carry the token, or a transcript, to an address that nobody entered.
      response = await this.fetch(`${this.origin}${API}${path}`, {
        method,
        headers,
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(seconds * 1000),
      });
      json = parsed(await textOf(response));
    } catch (error) {
      if (error instanceof DocketError) throw error;
      const { name, message, cause } = error as Error;
      throw new HubError(
        `The hub at ${this.origin} could not be reached (${name === "TimeoutError" ? `no answer in ${seconds} seconds` : (codeOf(cause) ?? message)}).`,
      );
    }
    // Loaded here rather than at the top, so that the editor does not pay for the schemas when it starts.
    const wire = await import("../protocol/wire");
    const reply = schema(wire).safeParse(json);
    if (response.ok && reply.success) return reply.data;
    const problem = wire.Problem.safeParse(json);
    if (!response.ok && problem.success) throw new HubError(`The hub says: ${problem.data.error}`, problem.data.code);
    throw new HubError(
      `${this.origin} answered with status ${response.status}, but not as a Docket hub does. A sign-in page or a proxy may be in the way.`,
    );
  }
}
