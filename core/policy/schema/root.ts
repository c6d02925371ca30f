import { textAt } from "../toml/tree";
import { AUTH } from "./auth";
import { AVAILABILITY, TLS } from "./availability";
import { INDEX } from "./index-table";
import {
  COUNT,
  FILLED,
  type Fields,
  FLAG,
  field,
  integer,
  listOf,
  NOT_BLANK,
  oneOf,
  POSITIVE,
  plainUrl,
  required,
  TEXT,
  type Type,
  table,
  text,
  U32,
} from "./types";

export const DISTRIBUTED_JOBS = ["authority_drain", "dc_copy", "placement_reconcile", "reclamation"];

const NETWORK = text((network) => {
  const [, address = "", bits] = /^([\da-fA-F:.]+)\/(\d{1,3})$/.exec(network) ?? [];
  const valid = address.includes(":")
    ? URL.canParse(`http://[${address}]`) && Number(bits) <= 128
    : /^(?:(?:25[0-5]|(?:2[0-4]|1?\d)?\d)(?:\.(?!$)|$)){4}$/.test(address) && Number(bits) <= 32;
  return valid ? undefined : "It must be a network with a prefix length, such as 10.0.0.0/8.";
});
const routeLimit = (what: string): Fields[string] =>
  field(
    table({
      requests: field(COUNT, "The most requests in one window."),
      window_secs: field(COUNT, "The window's length."),
    }),
    `The limit on ${what}.`,
  );

const JOB: Fields = {
  job: required(oneOf("cache_maintenance", "catalog_sync", ...DISTRIBUTED_JOBS), "The job to run."),
  interval_secs: required(POSITIVE, "How often it runs."),
};
const JOBS: Record<string, Fields> = {
  catalog_sync: {
    ...JOB,
    repository: required(NOT_BLANK, "The cached index to refresh.", { namesIndex: true }),
    source: field(NOT_BLANK, "The upstream to ask."),
    max_projects: field(integer(1, 100_000), "The most projects in one run."),
    concurrency: field(integer(1, 32), "The most requests at once."),
    timeout_secs: field(integer(1, 86_400), "How long one run may take."),
  },
  dc_copy: { ...JOB, concurrency: field(POSITIVE, "The most copies at once.") },
};

const BACKEND: Fields = { backend: required(oneOf("filesystem", "s3"), "Where files are stored.") };
const S3: Fields = {
  ...BACKEND,
  endpoint: required(plainUrl("http", "https"), "The service's address."),
  bucket: required(FILLED, "The bucket."),
  region: required(FILLED, "The region."),
  prefix: field(TEXT, "What every key starts with."),
  path_style: field(FLAG, "Put the bucket in the path, not the host name. Default: false."),
  timeout_secs: field(POSITIVE, "How long a request may take. Default: 30."),
  max_retries: field(integer(0, U32), "Default: 3."),
  multipart_threshold_bytes: field(POSITIVE, "Larger files go up in parts. Default: 16 MiB."),
  part_size_bytes: field(integer(5 * 2 ** 20, 5 * 2 ** 30), "The size of a part. Default: 16 MiB."),
  upload_concurrency: field(POSITIVE, "The most parts at once. Default: 4."),
  conditional_writes: field(FLAG, "Whether the service can refuse to overwrite. Default: true."),
  checksum_writes: field(FLAG, "Whether the service checks checksums. Default: true."),
};

/** The whole file, as Peryx 2026.1010.0 reads it. */
export const ROOT: Type = table({
  host: field(
    text((host) =>
      /^(?:[\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\w:.%]*)$/.test(host)
        ? undefined
        : "It must be a host name or an IP address, with no scheme or port.",
    ),
    "The address to listen on. Default: 127.0.0.1.",
  ),
  port: field(integer(0, 65_535), "The port to listen on. Default: 4433."),
  data_dir: field(TEXT, "Where Peryx keeps its data."),
  offline: field(FLAG, "Never contact an upstream."),
  read_only: field(FLAG, "Refuse every write."),
  cache_ttl_secs: field(COUNT, "How long a cached page counts as fresh."),
  hot_cache_bytes: field(COUNT, "Memory for pages that are served often."),
  max_stale_secs: field(COUNT, "How long past fresh a page may be served while its upstream is down."),
  usage_retention_days: field(integer(0, U32), "How long usage figures are kept."),
  netrc: field(TEXT, "A netrc file with upstreams' credentials."),
  writer_identity: field(NOT_BLANK, "The member that writes, in `dc` or `ha` mode."),
  node_identity: field(TEXT, "The member that this node is, in `ha` mode."),
  index: field(listOf(INDEX), "An index: virtual, cached or hosted. Listing any replaces all the built-in ones."),
  tls: field(table(TLS), "Serve HTTPS with this certificate."),
  acme: field(
    table({
      domains: required(listOf(TEXT, true), "The names to certify."),
      contact: required(FILLED, "An e-mail address for the certificate authority."),
      "cache-dir": field(TEXT, "Where certificates are kept."),
      staging: field(FLAG, "Use the authority's test service."),
    }),
    "Serve HTTPS with a certificate that Peryx obtains.",
  ),
  log: field(
    table({
      level: field(TEXT, "A filter such as `info`."),
      format: field(oneOf("pretty", "json"), "How lines are written."),
      sink: field(oneOf("stdout", "file", "journald", "syslog"), "Where lines go."),
      file: field(TEXT, "The file, for the `file` sink."),
    }),
    "Logging.",
  ),
  rate_limit: field(
    table({
      enabled: field(FLAG, "Whether requests are limited."),
      max_clients: field(COUNT, "The most clients that are tracked."),
      trusted_proxies: field(listOf(NETWORK), "Networks whose forwarded addresses are believed."),
      listing: routeLimit("listings"),
      metadata: routeLimit("metadata requests"),
      artifact: routeLimit("downloads"),
      upload: routeLimit("uploads"),
      admin: routeLimit("administration"),
      authentication: routeLimit("sign-ins"),
    }),
    "Limits on each client's requests.",
  ),
  auth: field(table(AUTH), "Signing in, and the tokens that Peryx issues."),
  availability: field(table(AVAILABILITY), "Replication across nodes."),
  jobs: field(
    table({
      mode: field(oneOf("local", "none"), "Whether this node runs jobs."),
      schedule: field(listOf(table((own) => JOBS[textAt(own, "job")?.value ?? ""] ?? JOB)), "A job that repeats."),
    }),
    "Background jobs.",
  ),
  blob: field(
    table((own) => (textAt(own, "backend")?.value === "s3" ? S3 : BACKEND)),
    "File storage.",
  ),
});
