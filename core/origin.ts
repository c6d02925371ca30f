import { DocketError, messageOf } from "./errors";

export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d+){3}|::1|\[::1\])$/.test(host);

/** The address of a server that may be sent a credential: HTTPS, or plain HTTP on this machine. */
export function trustedAddress(address: string): URL {
  if (!URL.canParse(address.trim())) throw new DocketError("That is not a web address. It should start with https://.");
  const url = new URL(address.trim());
  if (url.username || url.password) throw new DocketError("The address must not hold a user name or password.");
  if (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw new DocketError("The address must start with https://. Plain http:// is only for a server on this machine.");
}

export function addressProblem(address: string): string | undefined {
  try {
    trustedAddress(address);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
