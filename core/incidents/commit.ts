import { DocketError } from "../errors";
import { git, unquoted } from "./git";

export interface FileChange {
  path: string;
  /** Its name before this commit. */
  oldPath: string;
  added: string[];
  removed: string[];
}

export interface Commit {
  hash: string;
  authorEmail: string;
  committedAt: number;
  message: string;
  files: FileChange[];
}

const GENERATED = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock|[^/]+\.min\.\w+)$/;
const pathIn = (header: string): string => unquoted(header.slice(4).replace(/\t$/, "")).slice(2);

function changesIn(diff: string): FileChange[] {
  const files: FileChange[] = [];
  let inHunk = false;
  for (const line of diff.split("\n")) {
    const file = files.at(-1);
    if (line.startsWith("diff --git ")) {
      files.push({ path: "", oldPath: "", added: [], removed: [] });
      inHunk = false;
    } else if (!file) continue;
    else if (line.startsWith("@@")) inHunk = true;
    else if (inHunk && line[0] === "+") file.added.push(line.slice(1));
    else if (inHunk && line[0] === "-") file.removed.push(line.slice(1));
    else if (line.startsWith("--- ") && line !== "--- /dev/null") file.path = file.oldPath = pathIn(line);
    else if (line.startsWith("+++ ") && line !== "+++ /dev/null") file.path = pathIn(line);
  }
  return files.filter((file) => file.path && !GENERATED.test(file.path));
}

/** A commit and the lines that it changed. For a merge, those are the lines it brought to its first parent. */
export async function readCommit(root: string, revision: string): Promise<Commit> {
  const options = [
    "--format=%H%n%P%n%ae%n%ct%n%B%x00",
    "-U0",
    "-M",
    "-m",
    "--first-parent",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
  ];
  const output = await git(root, "show", ...options, "--end-of-options", `${revision}^{commit}`, "--").catch(
    (error: Error) => {
      throw /bad revision|unknown revision|bad object/.test(error.message)
        ? new DocketError(`There is no commit "${revision}" in ${root}.`)
        : error;
    },
  );
  const split = output.indexOf("\0");
  const [hash = "", parents, authorEmail = "", time, ...message] = output.slice(0, split).split("\n");
  // Git shows the oldest commit of a shallow clone as if it had written every line in the repo.
  if (!parents && /^tree \w+\nparent /.test(await git(root, "cat-file", "commit", hash)))
    throw new DocketError(
      `This clone's history stops at ${hash.slice(0, 7)}, so git cannot tell what that commit changed. Run "git fetch --unshallow".`,
    );
  return {
    hash,
    authorEmail: authorEmail.toLowerCase(),
    committedAt: Number(time) * 1000,
    message: message.join("\n"),
    files: changesIn(output.slice(split + 1)),
  };
}
