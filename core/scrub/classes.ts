/** What the scrubber removes, each with its name in the singular and plural. Where two overlap, the earlier one counts. */
export const CLASSES = {
  "private-key": ["private key", "private keys"],
  "api-token": ["API token", "API tokens"],
  jwt: ["JSON Web Token", "JSON Web Tokens"],
  "url-credential": ["credential in a URL", "credentials in URLs"],
  authorization: ["authorization header", "authorization headers"],
  cookie: ["cookie", "cookies"],
  password: ["password", "passwords"],
  secret: ["named secret", "named secrets"],
  "encoded-secret": ["encoded secret", "encoded secrets"],
  marked: ["marked passage", "marked passages"],
  "team-pattern": ["match of a team pattern", "matches of team patterns"],
  "payment-card": ["payment card", "payment cards"],
  iban: ["IBAN", "IBANs"],
  email: ["e-mail address", "e-mail addresses"],
  phone: ["phone number", "phone numbers"],
  "ip-address": ["IP address", "IP addresses"],
  "user-name": ["user name", "user names"],
} as const;

export type ScrubClass = keyof typeof CLASSES;
export type Counts = Partial<Record<ScrubClass, number>>;

export const CLASS_NAMES = Object.keys(CLASSES) as ScrubClass[];

/** All that a repo's raw-fidelity setting can leave in place. */
export const RAW_FIDELITY_CLASSES: readonly ScrubClass[] = ["email", "ip-address", "user-name"];

export function addCounts(total: Counts, more: Counts): Counts {
  for (const name in more)
    total[name as ScrubClass] = (total[name as ScrubClass] ?? 0) + (more[name as ScrubClass] ?? 0);
  return total;
}

export function countsInWords(counts: Counts): string[] {
  return CLASS_NAMES.filter((name) => counts[name]).map(
    (name) => `${counts[name]} ${CLASSES[name][counts[name] === 1 ? 0 : 1]}`,
  );
}
