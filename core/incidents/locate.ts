import { DocketError } from "../errors";
import type { Catalog } from "../sessions/catalog";
import { type Attribution, attribute } from "./attribute";
import { commitOfLine, gitOrNothing, repoIdentity, rootOf } from "./git";

/** A commit, or a line. With both, it is the line as of that commit. */
export interface Locator {
  commit?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
}

export interface Finding extends Attribution {
  repo: string;
  root: string;
  /** The commit is by the person who uses this machine. */
  authored: boolean;
}

export async function locate(
  catalog: Promise<Catalog>,
  cwd: string,
  { commit, file, line }: Locator,
): Promise<Finding> {
  const [root, focus, index] = await Promise.all([
    rootOf(cwd),
    file && line ? commitOfLine(cwd, file, line, commit) : undefined,
    catalog,
  ]);
  const revision = focus?.commit ?? commit;
  if (!revision) throw new DocketError("Name a commit, or a file and a line.");
  const [repo, email, attribution] = await Promise.all([
    repoIdentity(root),
    gitOrNothing(root, "config", "user.email"),
    attribute(index, root, revision, focus),
  ]);
  return { ...attribution, repo, root, authored: email.toLowerCase() === attribution.authorEmail };
}
