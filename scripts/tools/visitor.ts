type Fetch = (url: string, init: RequestInit) => Response | Promise<Response>;

/** Someone using the hub's pages and forms, with the cookie that a browser would keep. */
export class Visitor {
  cookie = "";

  constructor(
    readonly origin: string,
    private readonly send: Fetch = fetch,
  ) {}

  async request(
    path: string,
    form?: Record<string, string | number>,
    headers: Record<string, string> = {},
  ): Promise<Response> {
    const body = form && new URLSearchParams(form as Record<string, string>);
    const response = await this.send(new URL(path, this.origin).href, {
      method: form ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: this.cookie, origin: this.origin, ...headers },
    });
    this.cookie = response.headers.get("set-cookie")?.split(";")[0] ?? this.cookie;
    return response;
  }

  /** The page's HTML, or after a redirect its target's address. A refusal throws with the hub's words. */
  async visit(path: string, form?: Record<string, string | number>): Promise<string> {
    const response = await this.request(path, form);
    const html = await response.text();
    if (response.status >= 400) throw new Error(`${response.status} ${/role="alert">([^<]*)/.exec(html)?.[1] ?? html}`);
    return response.headers.get("location") ?? html;
  }

  /** The last value that a form's answer shows only once: a link, a code or a token. */
  async shownOnce(path: string, form: Record<string, string> = {}): Promise<string> {
    return [...(await this.visit(path, form)).matchAll(/value="([^"]*)" readonly/g)].at(-1)?.[1] ?? "";
  }
}
