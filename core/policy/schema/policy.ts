import { parseSpecifiers } from "../versions";
import {
  COUNT,
  type Ecosystem,
  FILLED,
  type Fields,
  FLAG,
  field,
  listOf,
  oneOf,
  TEXTS,
  type Type,
  text,
} from "./types";

const UPLOADS = { roles: ["hosted", "virtual"] } as const;
const UPSTREAM = { roles: ["cached", "virtual"] } as const;
const TYPES = listOf(oneOf("wheel", "sdist"));
const tags = (...suggestions: string[]): Type => listOf({ ...FILLED, suggestions } as Type);
const PYTHONS = tags("py3", "py2", "cp310", "cp311", "cp312", "cp313", "cp314", "pp311");
const PLATFORMS = tags(
  "any",
  "manylinux_2_17_x86_64",
  "manylinux_2_28_x86_64",
  "manylinux_2_28_aarch64",
  "musllinux_1_2_x86_64",
  "macosx_11_0_arm64",
  "win_amd64",
  "win32",
);

const SPECIFIER = text((value) => {
  const parsed = parseSpecifiers(value);
  return typeof parsed === "string" ? `It is not a PEP 440 specifier. ${parsed}` : undefined;
});

const SHARED: Fields = {
  allow_resources: field(
    TEXTS,
    "Only these names pass. They are exact, with no wildcards. An empty list allows everything.",
  ),
  block_resources: field(TEXTS, "These names are denied. They are exact, with no wildcards."),
  protected_resources: field(
    TEXTS,
    "Names that are never fetched from an upstream. An entry may end in `*` to cover a prefix.",
    UPSTREAM,
  ),
  max_artifact_size_bytes: field(
    COUNT,
    "The largest file. A file of exactly this size passes, and one of unknown size does not.",
  ),
  max_resource_size_bytes: field(
    COUNT,
    "The most that one project's files may add up to. A page over it is refused whole. OCI ignores it.",
  ),
  max_accounted_bytes: field(COUNT, "An upload quota: the most bytes that the index may hold.", UPLOADS),
  max_resources: field(COUNT, "An upload quota: the most projects or repositories that the index may hold.", UPLOADS),
  quota_audit: field(FLAG, "Lets over-quota uploads through. It softens no other rule. Default: false.", UPLOADS),
};

export const POLICY: Record<Ecosystem, Fields> = {
  pypi: {
    allow_projects: field(
      TEXTS,
      "Only these projects pass. Case, `_` and `.` do not matter, and there are no wildcards. An empty list allows everything.",
    ),
    block_projects: field(
      TEXTS,
      "These projects are denied. Case, `_` and `.` do not matter, and there are no wildcards.",
    ),
    protected_names: field(
      TEXTS,
      "Projects that are never fetched from an upstream, which guards against dependency confusion. An entry may end in `*` to cover a prefix.",
      UPSTREAM,
    ),
    max_file_size_bytes: field(
      COUNT,
      "The largest file. A file of exactly this size passes, and one of unknown size does not.",
    ),
    max_project_size_bytes: field(
      COUNT,
      "The most that one project's files may add up to. A page over it, or with a file of unknown size, is refused whole.",
    ),
    max_projects: field(COUNT, "An upload quota: the most projects that the index may hold.", UPLOADS),
    max_versions_per_project: field(COUNT, "An upload quota: the most versions of one project.", UPLOADS),
    allow_versions: field(
      SPECIFIER,
      "One PEP 440 specifier, applied to every project in the index. Pre-releases are not filtered out.",
    ),
    allow_package_types: field(TYPES, "Only these kinds of file pass. An egg, or any other file, does not."),
    block_package_types: field(TYPES, "These kinds of file are denied."),
    allow_wheel_pythons: field(
      PYTHONS,
      "Only wheels with one of these Python tags pass. Source distributions are not affected.",
    ),
    block_wheel_pythons: field(
      PYTHONS,
      "Wheels with one of these Python tags are denied. Blocking `py2` also blocks `py2.py3`.",
    ),
    allow_wheel_platforms: field(
      PLATFORMS,
      "Only wheels with one of these platform tags pass. Pure-Python wheels need `any`.",
    ),
    block_wheel_platforms: field(PLATFORMS, "Wheels with one of these platform tags are denied."),
    min_release_age_secs: field(
      COUNT,
      "Hides a file from project pages until it is this old. A file with no upload time stays hidden. 0 is off.",
    ),
    required_attestations: field(listOf(FILLED), "Predicate types that every upload must be attested with.", UPLOADS),
    attestation_mode: field(
      oneOf("enforce", "audit"),
      "`audit` records a missing attestation as a denial, and publishes the file anyway. Default: `enforce`.",
      UPLOADS,
    ),
    fallback_mode: field(
      oneOf("fallback", "private-first", "no-fallback"),
      "`fallback` (the default) merges hosted and cached files. `private-first` hides cached files once a hosted layer has the project. `no-fallback` never asks a cached layer.",
      { roles: ["virtual"] },
    ),
    upstream_attestations: field(
      oneOf("direct", "proxy", "cache"),
      "How clients reach an upstream's attestations. Default: `direct`.",
      UPSTREAM,
    ),
    ...SHARED,
  },
  oci: {
    ...SHARED,
    max_tags_per_repository: field(COUNT, "An upload quota: the most tags in one repository.", UPLOADS),
  },
};

export const ALLOW_NAMES = ["allow_resources", "allow_projects"] as const;
export const BLOCK_NAMES = ["block_resources", "block_projects"] as const;
export const PROTECTED_NAMES = ["protected_resources", "protected_names"] as const;
export const NAME_LISTS: readonly string[] = [...ALLOW_NAMES, ...BLOCK_NAMES, ...PROTECTED_NAMES];
export const TAG_LISTS = [
  "allow_wheel_pythons",
  "block_wheel_pythons",
  "allow_wheel_platforms",
  "block_wheel_platforms",
] as const;
export const SIZE_LIMITS = [
  "max_artifact_size_bytes",
  "max_file_size_bytes",
  "max_resource_size_bytes",
  "max_project_size_bytes",
] as const;
export const QUOTAS = [
  "max_accounted_bytes",
  "max_resources",
  "max_projects",
  "max_versions_per_project",
  "max_tags_per_repository",
] as const;
