import { unixTime } from "../times";
import { POLICY } from "./policy";
import {
  ANY_URL,
  COUNT,
  type Ecosystem,
  FILLED,
  type Fields,
  FLAG,
  field,
  integer,
  LONG_SECRET,
  listOf,
  oneOf,
  POSITIVE,
  plainUrl,
  required,
  secretForms,
  TEXT,
  TEXTS,
  type Type,
  table,
  text,
} from "./types";

const CACHED = { roles: ["cached"] } as const;
const VIRTUAL = { roles: ["virtual"], namesIndex: true } as const;
const FAILURE = oneOf("fail", "anonymous");
const EVENTS = {
  pypi: ["upload", "yank", "unyank", "delete", "restore"],
  oci: ["manifest-push", "manifest-delete", "manifest-restore", "blob-delete"],
};

export const isIndexName = (name: string): boolean => !/^\.{0,2}$|[/\\\x00-\x1f\x7f-\x9f]/.test(name);

const INDEX_NAME = text((name) =>
  isIndexName(name)
    ? undefined
    : "A name is one path segment: not empty, and with no / or \\. For a longer address, set `route`.",
);
const HOST = text((host) =>
  URL.canParse(`http://${host}`) && /^(?:\[.*\]|[^:/?#@\\\s]+)$/.test(host)
    ? undefined
    : "It must be a host name or an IP address, with no scheme or port.",
);
const TIMESTAMP = text((time) =>
  unixTime(time) === null ? "It must be an RFC 3339 time, such as 2027-01-01T00:00:00Z." : undefined,
);

const UPSTREAM: Fields = {
  name: required(TEXT, "What `pins` and job schedules call this upstream."),
  url: required(TEXT, "The upstream's address. For PyPI, its simple index."),
  artifact_url: field(TEXT, "Another address to download its files from."),
  trusted_hosts: field(listOf(HOST), "Other private hosts that this upstream may send Peryx to."),
  username: field(TEXT, "The user for HTTP Basic sign-in.", { secret: true }),
  ...secretForms("password", TEXT, "the upstream's password", "file", "env"),
  ...secretForms("token", TEXT, "the upstream's bearer token", "file", "env"),
  credential_exec: field(
    table({
      argv: required(listOf(TEXT, true), "The helper and its arguments. The first is an absolute path.", {
        secret: true,
      }),
      timeout_secs: field(integer(1, 300), "How long the helper may take. Default: 30."),
      environment: field(
        listOf(text((name) => (/^$|[=\0]/.test(name) ? "It must be a variable's name." : undefined))),
        "Variables that the helper inherits.",
        { secret: true },
      ),
      failure: field(FAILURE, "What happens when the helper fails. Default: `fail`."),
    }),
    "A program that supplies the credential.",
  ),
  credential_refresh_secs: field(POSITIVE, "How often a credential in a file or variable is read again."),
  credential_refresh_on_unauthorized: field(FLAG, "Also read it again after a 401. Default: true."),
  credential_failure: field(FAILURE, "What happens when it cannot be read. Default: `fail`."),
  ca_file: field(TEXT, "Certificates to trust for this upstream."),
  client_cert_file: field(TEXT, "A client certificate. It needs `client_key_file`."),
  client_key_file: field(TEXT, "The client certificate's key."),
};

const TOKEN: Fields = {
  name: required(FILLED, "The token's name, unique in its index."),
  ...secretForms("secret", FILLED, "the token's secret", "file"),
  actions: required(
    listOf(oneOf("read", "write", "delete"), true),
    "What it may do. Reading policy decisions takes `write`, on every resource.",
  ),
  resources: field(TEXTS, "Globs over normalised names. Default: everything."),
  expires_at: field(TIMESTAMP, "When it stops working, as an RFC 3339 time in quotes."),
};

const webhook = (ecosystem: Ecosystem): Fields => ({
  name: required(FILLED, "The webhook's name, unique in its index."),
  url: required(plainUrl("http", "https"), "Where events are posted.", { secret: true }),
  ...secretForms("secret", LONG_SECRET, "the signing secret", "env"),
  events: field(listOf(oneOf(...EVENTS[ecosystem])), "The events to send. Default: all."),
});

const OCI_SETTINGS: Fields = {
  library_prefix: field(
    { kind: "boolean", or: "auto" },
    'Whether a one-part name is fetched as `library/name`. Default: "auto".',
  ),
  token_realms: field(listOf(ANY_URL), "Token services on other origins that may be sent the upstream's credential."),
};

function indexFields(ecosystem: Ecosystem): Fields {
  return {
    name: required(INDEX_NAME, "What `layers`, `write_target` and recorded decisions call this index."),
    route: field(TEXT, "The path that it is served under. Default: its name."),
    ecosystem: field(oneOf("pypi", "oci"), "The kind of packages. Default: `pypi`."),
    layers: field(
      TEXTS,
      "Makes this a virtual index over these indexes, by name and not by route. No policy is inherited: each runs its own.",
      VIRTUAL,
    ),
    write_target: field(TEXT, "The hosted index that uploads go to. Default: the first hosted layer.", VIRTUAL),
    upstream: field(listOf(table(UPSTREAM)), "Makes this a cached index of these upstreams.", CACHED),
    fallback: field(FLAG, "Try the next upstream when one lacks a project. Default: true.", CACHED),
    protected: field(
      TEXTS,
      "Exact names that only the first upstream is asked for. This is routing: it leaves no recorded decision.",
      CACHED,
    ),
    pins: field({ kind: "map", of: TEXT }, "For an exact name, the one upstream to ask.", CACHED),
    offline: field(FLAG, "Serve only what is already cached. Default: false.", CACHED),
    upstream_concurrency: field(COUNT, "The most upstream requests at once. 0 is no limit.", CACHED),
    prefetch: field({ kind: "table", fields: {}, open: true }, "What `peryx mirror` fetches ahead of time.", CACHED),
    hosted: field(FLAG, "True makes this a hosted index, which takes uploads.", { roles: ["hosted"] }),
    volatile: field(FLAG, "Whether uploads may be deleted. Default: true.", { roles: ["hosted"] }),
    anonymous_read: field(FLAG, "Whether reading needs no token."),
    policy: field(table(POLICY[ecosystem]), "What this index allows and denies. The first denial wins."),
    settings: field(table(ecosystem === "oci" ? OCI_SETTINGS : {}), "Settings of the ecosystem. PyPI has none."),
    access_token: field(listOf(table(TOKEN)), "A token for this index."),
    webhook: field(listOf(table(webhook(ecosystem))), "An address that is told of changes."),
  };
}

const BY_ECOSYSTEM = { pypi: indexFields("pypi"), oci: indexFields("oci") };

export const INDEX: Type = table((_table, ecosystem) => BY_ECOSYSTEM[ecosystem]);
