import { type Index, nameIn, prefixIn } from "./config";
import { type Distribution, parseFilename } from "./distributions";
import { NAME_LISTS } from "./schema/policy";
import { entriesAt, integerAt, type Range, type Text, textAt, textsAt } from "./toml/tree";
import { parseSpecifiers, type Specifier, satisfies, versionText } from "./versions";

export type Action = "serve" | "cached" | "upload";

export interface Denial {
  /** Peryx's own id for the rule. */
  rule: string;
  reason: string;
  /** The key or entry that decides it. */
  where: Range;
  /** Unix seconds, for a release delay that will run out. */
  eligibleAt?: number;
}

/** A fact is null when the upstream does not give it, which Peryx denies, and undefined when Docket does not know it. */
export interface FileFacts {
  filename: string;
  size: number | null | undefined;
  uploadedAt: number | null | undefined;
}

export type Verdict = Denial | "allow" | "unknown";

interface Listed {
  where: Range;
  names: Map<string, Text>;
  prefixes: [string, Text][];
}

/** The keys behind each rule id that Peryx records. */
export const RULE_KEYS: Readonly<Record<string, readonly string[]>> = {
  "protected-name": ["protected_resources", "protected_names"],
  "resource-allow-list": ["allow_resources"],
  "resource-block-list": ["block_resources"],
  "project-allow-list": ["allow_projects"],
  "project-block-list": ["block_projects"],
  "max-artifact-size": ["max_artifact_size_bytes", "max_file_size_bytes"],
  "version-specifier": ["allow_versions"],
  "package-type-allow-list": ["allow_package_types"],
  "package-type-block-list": ["block_package_types"],
  "wheel-python-allow-list": ["allow_wheel_pythons"],
  "wheel-python-block-list": ["block_wheel_pythons"],
  "wheel-platform-allow-list": ["allow_wheel_platforms"],
  "wheel-platform-block-list": ["block_wheel_platforms"],
  "release-delay": ["min_release_age_secs"],
  "required-attestation": ["required_attestations"],
  "required-attestation-audit": ["required_attestations"],
};

const NAME_CHECKS = [
  ["resource", "protected_resources", "allow_resources", "block_resources"],
  ["project", "protected_names", "allow_projects", "block_projects"],
] as const;

const FILE_CHECKS: readonly [rule: string, key: string, noun: string, of: (file: Distribution) => string[]][] = [
  ["package-type", "package_types", "package type", ({ type }) => [type]],
  ["wheel-python", "wheel_pythons", "Python tag", ({ pythons }) => pythons],
  ["wheel-platform", "wheel_platforms", "platform tag", ({ platforms }) => platforms],
];

/** One index's policy, applied in Peryx's order. The first denial wins. */
export class Judge {
  private readonly lists = new Map<string, Listed>();
  private readonly versions: { where: Range; specifiers: Specifier[] } | undefined;
  readonly fileLimit: (Range & { value: number }) | undefined;
  readonly projectLimit: (Range & { value: number }) | undefined;
  readonly delay: (Range & { value: number }) | undefined;
  /** The attestations that uploads need, as one text. */
  readonly attestations: string;

  constructor(index: Index) {
    const { policy } = index;
    for (const entry of policy?.entries.values() ?? []) {
      const isNames = NAME_LISTS.includes(entry.key);
      const named = textsAt(policy, entry.key).map(
        (text) => [isNames ? nameIn(index, text.value) : text.value, text] as [string, Text],
      );
      const prefixes: Listed["prefixes"] = [];
      for (const [name, text] of named) {
        const prefix = prefixIn(entry.key, name);
        if (prefix !== undefined) prefixes.push([prefix, text]);
      }
      if (named.length) this.lists.set(entry.key, { where: entry, names: new Map(named), prefixes });
    }
    const smaller = (...keys: string[]): (Range & { value: number }) | undefined =>
      entriesAt(policy, ...keys)
        .flatMap(({ key }) => integerAt(policy, key) ?? [])
        .sort((a, b) => a.value - b.value)[0];
    this.fileLimit = smaller("max_artifact_size_bytes", "max_file_size_bytes");
    this.projectLimit = smaller("max_resource_size_bytes", "max_project_size_bytes");
    this.delay = smaller("min_release_age_secs");
    this.attestations = textsAt(policy, "required_attestations")
      .map(({ value }) => value)
      .sort()
      .join();
    const written = textAt(policy, "allow_versions");
    const specifiers = written && parseSpecifiers(written.value);
    this.versions = written && typeof specifiers === "object" ? { where: written, specifiers } : undefined;
  }

  /** `name` is normalised. */
  name(action: Action, name: string): Denial | undefined {
    for (const [noun, protectedKey, allowKey, blockKey] of NAME_CHECKS) {
      const guarded = action === "cached" ? this.lists.get(protectedKey) : undefined;
      const guard = guarded?.names.get(name) ?? guarded?.prefixes.find(([prefix]) => name.startsWith(prefix))?.[1];
      if (guard)
        return {
          rule: "protected-name",
          reason: `${name} is protected, so it is never fetched from an upstream`,
          where: guard,
        };
      const allowed = this.lists.get(allowKey);
      if (allowed && !allowed.names.has(name))
        return { rule: `${noun}-allow-list`, reason: `${name} is not in ${allowKey}`, where: allowed.where };
      const blocked = this.lists.get(blockKey)?.names.get(name);
      if (blocked) return { rule: `${noun}-block-list`, reason: `${name} is in ${blockKey}`, where: blocked };
    }
    return undefined;
  }

  /** A file whose name has passed. Age is judged only with `now`, in Unix seconds, as only a project page judges it. */
  file(
    { filename, size, uploadedAt }: FileFacts,
    now?: number,
    parsed: Distribution | undefined = parseFilename(filename),
  ): Verdict {
    const { fileLimit, versions, delay } = this;
    let verdict: Verdict = fileLimit && size === undefined ? "unknown" : "allow";
    if (fileLimit && size === null)
      return { rule: "max-artifact-size", reason: "the upstream gives no size for it", where: fileLimit };
    if (fileLimit && size && size > fileLimit.value)
      return {
        rule: "max-artifact-size",
        reason: `its ${size} bytes are over the limit of ${fileLimit.value}`,
        where: fileLimit,
      };
    if (versions && !(parsed && satisfies(parsed.version, versions.specifiers))) {
      return {
        rule: "version-specifier",
        reason: parsed
          ? `version ${versionText(parsed.version)} is outside allow_versions`
          : "its name gives no version",
        where: versions.where,
      };
    }
    for (const [rule, key, noun, of] of FILE_CHECKS) {
      if (key !== "package_types" && parsed?.type !== "wheel") break;
      const [allowed, blocked] = [this.lists.get(`allow_${key}`), this.lists.get(`block_${key}`)];
      const parts = parsed && (allowed || blocked) ? of(parsed) : [];
      if (allowed && !parts.some((part) => allowed.names.has(part)))
        return {
          rule: `${rule}-allow-list`,
          reason: `its ${noun}, ${parts.join(".") || "unknown"}, is not allowed`,
          where: allowed.where,
        };
      const hit = blocked && parts.map((part) => blocked.names.get(part)).find(Boolean);
      if (hit) return { rule: `${rule}-block-list`, reason: `its ${noun}, ${parts.join(".")}, is blocked`, where: hit };
    }
    if (!delay?.value || now === undefined) return verdict;
    if (uploadedAt === undefined) verdict = "unknown";
    else if (uploadedAt === null)
      verdict = { rule: "release-delay", reason: "the upstream gives no RFC 3339 upload time for it", where: delay };
    else if (now - uploadedAt < delay.value)
      verdict = {
        rule: "release-delay",
        reason: "it is newer than min_release_age_secs",
        where: delay,
        eligibleAt: uploadedAt + delay.value,
      };
    return verdict;
  }
}
