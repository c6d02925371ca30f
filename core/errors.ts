/** A failure whose message was written for the person who will read it, and holds no transcript text. */
export class DocketError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system error code, such as ENOENT, if there is one. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** These cross from the worker as text, and the inbox offers a way forward for each. */
export const SESSION_GONE = "The session is no longer on this machine. Its agent has probably deleted it.";
export const PREVIEW_CHANGED =
  "Nothing was shared: the session or the scrub rules changed after the preview. Review it again.";
