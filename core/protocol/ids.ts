import { createHash, randomBytes } from "node:crypto";

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

export const randomId = (bytes = 12): string => randomBytes(bytes).toString("hex");

/**
 * One spelling for a remote, however it was cloned: `host/owner/name`, without scheme, login, port or `.git`.
 * A path on disk names nothing that two machines share, and gives "".
 */
export function normaliseRemote(remote: string): string {
  const text = remote.trim().toLowerCase();
  if (/^root:[0-9a-f]{40,64}$/.test(text)) return text;
  if (/^(?:[./~\\]|file:|[a-z]:[\\/])/.test(text)) return "";
  const [, host, path] = /^(?:[a-z+]+:\/\/)?(?:.*@)?([^:/@\s]+)(?::\d+\/|:\/?|\/)([^\s?#]+)/.exec(text) ?? [];
  return host && path ? `${host}/${path.replace(/(?:\.git)?\/*$/, "")}` : "";
}

/** Every machine that sees the same commit of the same repo arrives at the same id. */
export const incidentId = (repo: string, commit: string): string => sha256(`${repo}\n${commit}`).slice(0, 24);
