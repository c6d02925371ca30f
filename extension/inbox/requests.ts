import * as vscode from "vscode";
import { askIn, deny, revoke, setSwitch } from "../../core/consent/decisions";
import { DRAFT_CHANGED } from "../../core/consent/drafts";
import { chooseSession } from "../../core/consent/incidents";
import { messageOf, PREVIEW_CHANGED } from "../../core/errors";
import type { Request } from "../../webview/messages";
import type { Desk } from "../desk";
import { showError } from "../notices";
import type { Reviewer } from "./reviewer";

type Decision = Extract<Request, { type: "grant" | "deny" | "revoke" | "switch" | "choose" }>;

async function decide({ machine }: Desk, reviewer: Reviewer, request: Decision): Promise<void> {
  const device = await machine.device();
  switch (request.type) {
    case "deny":
      return deny(device, request.askId, request.reason);
    case "revoke":
      return revoke(device, request.askId);
    case "switch":
      return setSwitch(device, request.which, request.on);
    case "choose":
      return chooseSession(device, askIn(await device.state(), request.askId).incidentId, request.chosen);
    case "grant":
      try {
        const { session, options } = reviewer.current(request.digest, request.askId);
        return await machine.grant(request.askId, {
          ...request,
          session,
          rawFidelity: options.rawFidelity ?? false,
          recheck: () => reviewer.assertUncrossed(session, request.ticked),
        });
      } catch (error) {
        if (![PREVIEW_CHANGED, DRAFT_CHANGED].includes(messageOf(error))) throw error;
        showError(messageOf(error));
        return reviewer.reload();
      }
  }
}

/** Answers the page's requests about the open preview, and carries out its decisions. */
export async function answer(
  desk: Desk,
  reviewer: Reviewer,
  request: Exclude<Request, { type: "ready" | "open" }>,
): Promise<unknown> {
  const { options } = desk.machine;
  switch (request.type) {
    case "reload":
      return reviewer.reload(request.rawFidelity);
    case "ticks":
      return reviewer.tick(request.digest, request);
    case "search":
      return options.work.search(reviewer.current(request.digest), request.query, request.toolOutput);
    case "expand":
      return options.work.cycles(reviewer.current(request.digest), request, request.ids);
    case "payload":
      return options.work.payload(reviewer.current(request.digest), request);
    case "mark":
      return reviewer.mark(request.digest, [request.text]);
    case "markRepeat":
      return reviewer.mark(
        request.digest,
        options.work.repeatedPassages(reviewer.current(request.digest), request.number, request.from),
      );
    case "unmark":
      return reviewer.unmark(request.digest);
    case "duration":
      return reviewer.shorten(request.duration);
    case "command":
      return request.name === "checkNow"
        ? desk.check(true).catch(() => undefined)
        : vscode.commands.executeCommand(`docket.${request.name}`);
    default:
      await decide(desk, reviewer, request);
      return desk.decided();
  }
}
