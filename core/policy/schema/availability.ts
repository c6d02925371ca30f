import { textAt } from "../toml/tree";
import {
  COUNT,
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
  secretForms,
  TEXT,
  table,
  text,
  U32,
} from "./types";

export const TLS: Fields = {
  cert: required(TEXT, "The certificate chain's file."),
  key: required(TEXT, "The private key's file."),
};

const ROLE: Fields = {
  role: required(oneOf("primary", "replica"), "This node's part."),
  ...secretForms("token", NOT_BLANK, "the token that nodes share", "file"),
};
const PRIMARY: Fields = { ...ROLE, source: required(NOT_BLANK, "What replicas call this primary's changes.") };
const REPLICA: Fields = {
  ...ROLE,
  upstream: required(NOT_BLANK, "The primary's address."),
  poll_interval_secs: field(POSITIVE, "How often the primary is asked for changes."),
  page_size: field(integer(1, 1000), "The most changes in one request. Default: 100."),
};

const MEMBER: Fields = {
  node: required(NOT_BLANK, "The node's identity."),
  dc: required(NOT_BLANK, "Its datacenter."),
  address: required(plainUrl("http", "https"), "Where its peers reach it, with a port and no path."),
  role: required(oneOf("writer", "replica"), "A group has one writer and at least one replica."),
};

const READ_THROUGH: Fields = {
  concurrency: field(POSITIVE, "The most fetches at once."),
  "per-fetch-bytes": field(POSITIVE, "The most that one fetch may take."),
  "chunk-bytes": field(POSITIVE, "The size of each range that is asked for."),
  "max-fanout": field(POSITIVE, "The most peers that one fetch tries."),
  "trip-after": field(integer(0, U32), "Failures before a peer is rested."),
  "cooldown-secs": field(COUNT, "How long it rests."),
  "probe-timeout-secs": field(POSITIVE, "How long its first request afterwards may take."),
  retry: field(
    table({
      "base-ms": required(COUNT, "The first pause."),
      multiplier: required(integer(1, U32), "How much longer each pause is."),
      "max-delay-secs": required(COUNT, "The longest pause."),
      "max-attempts": required(integer(1, U32), "The most attempts."),
    }),
    "How a failed fetch is retried.",
  ),
};

export const AVAILABILITY: Fields = {
  mode: field(oneOf("none", "dc", "ha"), "One node, one datacenter, or several. Default: `none`."),
  replication: field(
    table(
      (own) =>
        ({ primary: PRIMARY, replica: REPLICA })[textAt(own, "role")?.value ?? ""] ?? {
          ...ROLE,
          source: field(TEXT, ""),
          upstream: field(TEXT, ""),
        },
    ),
    "This node's part in replication.",
  ),
  group: field(NOT_BLANK, "The identity of the group of members."),
  member: field(listOf(table(MEMBER)), "A node in the group."),
  listener: field(
    table({
      bind: field(
        text((bind) =>
          /^(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]):\d{1,5}$/i.test(bind)
            ? undefined
            : "It must be an IP address and a port.",
        ),
        "Default: 127.0.0.1:4460.",
      ),
      tls: field(table(TLS), "The listener's certificate."),
      "allow-remote-plaintext": field(FLAG, "Allows a listener off loopback with no TLS."),
    }),
    "Where control commands are taken.",
  ),
  write_ack: field(
    table({
      policy: field(oneOf("local", "majority", "everywhere"), "Who must hold a write before it is acknowledged."),
      "deadline-secs": field(POSITIVE, "How long that may take."),
    }),
    "When a write counts as done.",
  ),
  "read-through": field(table(READ_THROUGH), "Limits on fetching a file from a peer."),
};
