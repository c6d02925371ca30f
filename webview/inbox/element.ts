import { LitElement, nothing } from "lit";
import { state } from "lit/decorators.js";
import type { Request, ResultOf } from "../messages";
import { banner } from "../parts";
import { ask } from "./host";

/** A part of the inbox. It shares the page's style sheet, and shows its own requests' failures where they were made. */
export class InboxElement extends LitElement {
  @state() protected problem = "";
  @state() protected busy = false;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected async request<Asked extends Request>(request: Asked): Promise<ResultOf<Asked["type"]> | undefined> {
    try {
      return await ask(request);
    } catch (error) {
      this.problem = (error as Error).message;
      return undefined;
    }
  }

  /** A request that the developer waits on. A second click does nothing until it is answered. */
  protected async act(request: Request): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.problem = "";
    await this.request(request);
    this.busy = false;
  }

  protected problemBanner(): unknown {
    return this.problem ? banner("error", this.problem) : nothing;
  }
}
