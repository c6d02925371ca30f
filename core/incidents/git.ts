import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { codeOf, DocketError } from "../errors";
import { normaliseRemote } from "../protocol/ids";
import { LONGEST_REPO } from "../protocol/terms";

const run = promisify(execFile);
const LARGEST_OUTPUT = 256 << 20;
/** Settings that change what git prints, held at the values that Docket reads. */
const PINNED = [
  "core.quotePath=false",
  "grep.patternType=basic",
  "i18n.logOutputEncoding=UTF-8",
  "log.diffMerges=separate",
  "log.showRoot=true",
  "log.showSignature=false",
].flatMap((setting) => ["-c", setting]);
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Whatever `core.quotePath` says, git writes a name with a quote, a backslash or a control character as C would. */
export const unquoted = (name: string): string =>
  name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : name;

export async function git(cwd: string, ...args: string[]): Promise<string> {
  try {
    const options = {
      cwd,
      maxBuffer: LARGEST_OUTPUT,
      env: { ...process.env, GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_TERMINAL_PROMPT: "0" },
    };
    return (await run("git", [...PINNED, ...args], options)).stdout;
  } catch (error) {
    if (codeOf(error) === "ENOENT")
      throw new DocketError(`git could not be run in ${cwd}. Is git installed, and is that folder still there?`);
    if (codeOf(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
      throw new DocketError("That commit's diff is over 256 MiB, which is the most that Docket reads.");
    throw new DocketError(
      `git ${args[0]}: ${(error as { stderr?: string }).stderr?.trim().replace(/^fatal: /, "") || "failed"}`,
    );
  }
}

/** For questions whose "no" is an exit code. */
export const gitOrNothing = (cwd: string, ...args: string[]): Promise<string> =>
  git(cwd, ...args).then(
    (output) => output.trim(),
    () => "",
  );

export const rootOf = async (cwd: string): Promise<string> => (await git(cwd, "rev-parse", "--show-toplevel")).trim();

/** The name that every clone agrees on: its normalised remote, else its root commit. */
export async function repoIdentity(root: string): Promise<string> {
  const remotes = (await git(root, "remote")).split("\n").filter(Boolean);
  const remote = ["upstream", "origin"].find((name) => remotes.includes(name)) ?? remotes[0];
  const named = remote && normaliseRemote(await gitOrNothing(root, "remote", "get-url", "--", remote));
  if (named && named.length <= LONGEST_REPO) return named;
  return `root:${(await git(root, "rev-list", "--max-parents=0", "HEAD")).trim().split("\n").at(-1)}`;
}

export async function commitOfLine(
  cwd: string,
  file: string,
  line: number,
  revision?: string,
): Promise<{ commit: string; path: string; text: string }> {
  if (revision?.startsWith("-")) throw new DocketError(`"${revision}" is not a commit.`);
  const question = ["--porcelain", "--no-textconv", "-w", "-L", `${line},${line}`, ...(revision ? [revision] : [])];
  // A global `blame.ignoreRevsFile` stops git in every repo that lacks the file.
  const output = await git(cwd, "blame", ...question, "--", file).catch(() =>
    git(cwd, "blame", "--no-ignore-revs-file", ...question, "--", file),
  );
  const commit = output.slice(0, output.indexOf(" "));
  if (/^0+$/.test(commit))
    throw new DocketError(`Line ${line} of ${file} is not committed yet, so no commit is behind it.`);
  const path = /^filename (.*)$/m.exec(output)?.[1];
  return { commit, path: path ? unquoted(path) : file, text: /^\t(.*)$/m.exec(output)?.[1] ?? "" };
}

/** An alert names a file as it was deployed, such as /app/src/cart.js. This is the tracked file that it ends with. */
export async function trackedFile(root: string, deployed: string): Promise<string | undefined> {
  const path = `/${deployed.replaceAll("\\", "/")}`;
  const tracked = (await git(root, "ls-files", "-z")).split("\0");
  const within = tracked.filter((name) => name && path.endsWith(`/${name}`)).sort((a, b) => b.length - a.length);
  const around = tracked.filter((name) => name.endsWith(path));
  return within[0] ?? (around.length === 1 ? around[0] : undefined);
}

/** The commits that `git revert` undid on this branch since a time. */
export async function revertedSince(root: string, since: number): Promise<string[]> {
  const messages = await gitOrNothing(
    root,
    "log",
    `--since=${new Date(since).toISOString()}`,
    "--max-count=50",
    "--grep=^This reverts commit",
    "--format=%B",
  );
  const commits: string[] = [];
  // With `revert.reference`, the message has a short hash.
  for (const [, hash = ""] of messages.matchAll(/^This reverts commit ([0-9a-f]{4,64})\b/gm))
    commits.push(hash.length >= 40 ? hash : await gitOrNothing(root, "rev-parse", "--verify", `${hash}^{commit}`));
  return commits.filter(Boolean);
}
