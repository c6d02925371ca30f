import {
  ANY_URL,
  COUNT,
  FILLED,
  type Fields,
  FLAG,
  field,
  integer,
  LONG_SECRET,
  listOf,
  NOT_BLANK,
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
  U32,
} from "./types";

const PROVIDER_ID = required(
  text((id) => (/^[\w.-]{1,128}$/.test(id) ? undefined : "It must be letters, digits, `.`, `_` and `-`.")),
  "The provider's id, unique among its kind.",
);
const CLAIMS: Type = { kind: "map", of: TEXT };

const GROUP_MAPPING = field(
  listOf(
    table({
      group: required(FILLED, "The provider's group."),
      role: required(
        oneOf("administrator", "repository_publisher", "repository_reader", "operator"),
        "The role that its members get.",
      ),
      repository: field(TEXT, "The index that the role is limited to.", { namesIndex: true }),
    }),
  ),
  "Gives a group a role.",
);

const LDAP: Fields = {
  id: PROVIDER_ID,
  url: required(ANY_URL, "The directory's address."),
  base_dn: required(TEXT, "Where users are looked for."),
  mode: required(oneOf("direct-bind", "service-search"), "Bind as the user, or search as a service account first."),
  dn_attribute: field(TEXT, "For `direct-bind`: the attribute that starts a user's DN."),
  username_attribute: field(TEXT, "For `service-search`: the attribute that holds the user name."),
  bind_dn: field(TEXT, "For `service-search`: the service account."),
  ...secretForms("bind_password", FILLED, "the service account's password", "file", "env"),
  subject_attribute: required(TEXT, "The attribute that identifies a user for good."),
  display_name_attribute: required(TEXT, "The attribute with the user's name."),
  group_attribute: field(TEXT, "The attribute with the user's groups."),
  ca_file: field(TEXT, "Certificates to trust for the directory."),
  connect_timeout_secs: field(POSITIVE, "How long connecting may take. Default: 3."),
  request_timeout_secs: field(POSITIVE, "How long a request may take. Default: 5."),
  max_connections: field(integer(1, U32), "The most connections at once. Default: 8."),
  group_mapping: GROUP_MAPPING,
};

const OIDC: Fields = {
  id: PROVIDER_ID,
  issuer: required(plainUrl("https"), "The provider's issuer, exactly as it spells it."),
  client_id: required(NOT_BLANK, "Peryx's client id at the provider."),
  ...secretForms("client_secret", FILLED, "the client secret", "file", "env"),
  redirect_uri: required(
    text((url) => (/^https:/i.test(url) && URL.canParse(url) ? undefined : "It must be an https URL.")),
    "Where the provider sends people back to.",
  ),
  scopes: field(TEXTS, "The scopes to ask for."),
  subject_claim: field(FILLED, "The claim that identifies a user. Default: `sub`."),
  display_name_claim: field(FILLED, "The claim with the user's name. Default: `name`."),
  groups_claim: field(FILLED, "The claim with the user's groups."),
  clock_skew_secs: field(COUNT, "How far the clocks may differ. Default: 60."),
  request_timeout_secs: field(POSITIVE, "How long a request may take. Default: 10."),
  trusted_endpoint_hosts: field(listOf(NOT_BLANK), "Other private hosts that the provider's endpoints may be on."),
  group_mapping: GROUP_MAPPING,
};

const PUBLISHER: Fields = {
  id: required(NOT_BLANK, "The publisher's id, unique in the file."),
  issuer: required(NOT_BLANK, "Who issues the CI job's identity."),
  repository: required(NOT_BLANK, "The index that it may publish to.", { namesIndex: true }),
  subject: required(NOT_BLANK, "A glob over the identity's subject."),
  projects: required(listOf(NOT_BLANK, true), "Globs over the projects that it may publish."),
  claims: field(CLAIMS, "Claims that the identity must have."),
  attestation_identity: field(TEXT, "The identity that must have signed its attestations."),
  attestation_claims: field(CLAIMS, "Claims that their certificate must have."),
};

export const AUTH: Fields = {
  ...secretForms("signing_key", LONG_SECRET, "the key that signs tokens", "file"),
  token_ttl_secs: field(integer(1, 86_400), "How long an issued token lasts."),
  default_anonymous_read: field(FLAG, "Whether an index can be read with no token, unless it says otherwise."),
  oidc_audience: field(NOT_BLANK, "The audience that trusted publishers' identities must name."),
  oidc_trusted_endpoint_hosts: field(listOf(NOT_BLANK), "Private hosts that trusted publishers' issuers may use."),
  sigstore_trusted_root: field(TEXT, "The Sigstore trusted root that attestations are checked against."),
  ldap_provider: field(listOf(table(LDAP)), "A directory that people sign in with."),
  oidc_provider: field(listOf(table(OIDC)), "An OpenID Connect provider that people sign in with."),
  trusted_publisher: field(listOf(table(PUBLISHER)), "A CI identity that may publish with no stored token."),
};
