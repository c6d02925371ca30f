import { parseVersion, type Version } from "./versions";

export const PROJECT_NAME = /^[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?$/;

/** As Peryx does it: nothing is trimmed, and only ASCII changes case. */
export const normaliseName = (name: string): string =>
  /[A-Z_.]|--/.test(name) ? name.replace(/[-_.]+/g, "-").replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : name;

export interface Distribution {
  type: "wheel" | "sdist";
  version: Version;
  pythons: string[];
  platforms: string[];
}

const WHEEL = /^([^-]+)-([^-]+)(?:-\d[A-Za-z0-9.]*)?-([\w.]+)-[\w.]+-([\w.]+)\.whl$/;
const SDIST = /^(.+)-([^-]+)\.(?:tar\.gz|zip)$/;

/** What a file's name says. Any other or malformed name has no version and no type. */
export function parseFilename(filename: string): Distribution | undefined {
  const [, name = "", written = "", pythons, platforms] = WHEEL.exec(filename) ?? SDIST.exec(filename) ?? [];
  const version = PROJECT_NAME.test(name) ? parseVersion(written) : undefined;
  return (
    version && {
      type: pythons ? "wheel" : "sdist",
      version,
      pythons: pythons?.split(".") ?? [],
      platforms: platforms?.split(".") ?? [],
    }
  );
}
