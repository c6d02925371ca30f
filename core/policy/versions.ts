/** PEP 440 as Peryx applies it, through the pep440_rs crate: no separate pre-release filter, and that crate's edge cases. */
export interface Version {
  epoch: number;
  release: number[];
  pre: [kind: string, number: number] | undefined;
  post: number | undefined;
  dev: number | undefined;
  local: (string | number)[];
}

export interface Specifier {
  operator: string;
  version: Version;
  wildcard: boolean;
}

const VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;
const numberIn = (digits: string | undefined): number | undefined =>
  digits === undefined ? undefined : Number(digits);

export function parseVersion(text: string): Version | undefined {
  const [, epoch, release, kind, pre, shortPost, post, dev, local] = VERSION.exec(text.trim().toLowerCase()) ?? [];
  if (!release) return undefined;
  return {
    epoch: Number(epoch ?? 0),
    release: release.split(".").map(Number),
    pre: kind ? [kind[0] === "a" || kind[0] === "b" ? kind[0] : "rc", Number(pre)] : undefined,
    post: numberIn(shortPost ?? post),
    dev: numberIn(dev),
    local: local?.split(/[-_.]/).map((part) => (/^\d+$/.test(part) ? Number(part) : part)) ?? [],
  };
}

export function versionText({ epoch, release, pre, post, dev, local }: Version): string {
  return `${epoch ? `${epoch}!` : ""}${release.join(".")}${pre?.join("") ?? ""}${post === undefined ? "" : `.post${post}`}${dev === undefined ? "" : `.dev${dev}`}${local.length ? `+${local.join(".")}` : ""}`;
}

function compareReleases({ release: a }: Version, { release: b }: Version): number {
  for (let at = 0; at < Math.max(a.length, b.length); at++)
    if ((a[at] ?? 0) !== (b[at] ?? 0)) return (a[at] ?? 0) - (b[at] ?? 0);
  return 0;
}

function compare(a: Version, b: Version): number {
  const stage = ({ pre, post, dev }: Version): number =>
    pre ? ["a", "b", "rc"].indexOf(pre[0]) : post === undefined && dev !== undefined ? -1 : 3;
  const order =
    a.epoch - b.epoch ||
    compareReleases(a, b) ||
    stage(a) - stage(b) ||
    (a.pre?.[1] ?? 0) - (b.pre?.[1] ?? 0) ||
    (a.post ?? -1) - (b.post ?? -1);
  return order || (a.dev ?? Number.MAX_VALUE) - (b.dev ?? Number.MAX_VALUE);
}

/** The clauses of a specifier, or what is wrong with it. */
export function parseSpecifiers(text: string): Specifier[] | string {
  const specifiers: Specifier[] = [];
  for (const clause of text ? text.split(",") : []) {
    const [, operator = "", rest = ""] = /^\s*([=!~<>]*)\s*(.*)$/s.exec(clause.trimEnd()) ?? [];
    if (!operator)
      return clause.trim()
        ? "Each clause needs an operator such as >= or ==."
        : "A clause is empty: look for a stray comma.";
    if (!/^(?:===?|!=|~=|[<>]=?)$/.test(operator))
      return `${operator} is not an operator. Use ==, !=, <, <=, >, >= or ~=.`;
    const wildcard = /^v?(?:\d+!)?\d+(?:\.\d+)*\.\*$/i.test(rest);
    const version = parseVersion(wildcard ? rest.slice(0, -2) : rest);
    if (!version)
      return /\s/.test(rest) ? "Separate clauses with commas." : `What follows ${operator} is not a version.`;
    if (wildcard && operator !== "==" && operator !== "!=") return "Only == and != take a version that ends in .*";
    if (version.local.length && !/^(?:===?|!=)$/.test(operator)) return "Only == and != take a +local version.";
    if (operator === "~=" && version.release.length < 2)
      return "~= needs a version of at least two parts, such as ~=2.0.";
    specifiers.push({ operator, version, wildcard });
  }
  return specifiers;
}

function admits({ operator, version: bound, wildcard }: Specifier, version: Version): boolean {
  const order = compare(version, bound);
  const sameRelease = compareReleases(version, bound) === 0;
  const startsAlike = (parts: number): boolean =>
    version.epoch === bound.epoch &&
    bound.release.slice(0, parts).every((part, at) => part === (version.release[at] ?? part));
  const equal = wildcard
    ? startsAlike(bound.release.length)
    : order === 0 && (!bound.local.length || bound.local.join() === version.local.join());
  switch (operator) {
    case "==":
      return equal;
    case "!=":
      return !equal;
    case "===":
      return versionText(version) === versionText(bound);
    case "~=":
      return startsAlike(bound.release.length - 1) && order >= 0;
    case ">=":
      return order >= 0;
    case "<=":
      return order <= 0;
    case ">":
      return (
        order > 0 &&
        (version.epoch > bound.epoch || !(sameRelease && bound.post === undefined && version.post !== undefined))
      );
    default:
      return order < 0 && !(sameRelease && (version.pre || version.dev !== undefined));
  }
}

export const satisfies = (version: Version, specifiers: readonly Specifier[]): boolean =>
  specifiers.every((specifier) => admits(specifier, version));

/** If any version fits, one of a few that lie at or next to a bound does. */
export function isSatisfiable(specifiers: readonly Specifier[]): boolean {
  const plain = { pre: undefined, post: undefined, dev: undefined, local: [] };
  const near = ({ version }: Specifier): Version[] => [
    version,
    { ...version, post: (version.post ?? -1) + 1 },
    { ...version, dev: (version.dev ?? -1) + 1 },
    { ...version, ...plain },
    { ...version, ...plain, release: [...version.release, 0, 0, 0, 0, 1] },
    { ...version, ...plain, release: version.release.with(-1, (version.release.at(-1) ?? 0) + 1) },
    { ...version, ...plain, release: [...version.release.with(-1, (version.release.at(-1) ?? 0) + 1), 0, 0, 0, 0, 1] },
    { ...plain, epoch: 0, release: [0] },
  ];
  return (
    specifiers.length === 0 ||
    specifiers.length > 100 ||
    specifiers.flatMap(near).some((version) => satisfies(version, specifiers))
  );
}
