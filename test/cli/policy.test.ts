import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Random } from "../../bench/random";
import { DAY } from "../../core/words";
import { projectPage, startUpstream } from "../../scripts/tools/peryx";
import { docket, scratch, write } from "../support/files";

const cwd = scratch();
const run = (...args) => docket(args, { cwd });
const CACHE = (url) =>
  `[[index]]\nname = "cache"\nupstream = [{ name = "u", url = "${url}" }]\n[index.policy]\nblock_wheel_platforms = ["win32"]\nmin_release_age_secs = 604800\nprotected_names = ["acme-*"]\nblock_projects = ["evil-*"]\n`;
write(`${cwd}/a b.toml`, CACHE("http://127.0.0.1:1/"));
write(`${cwd}/bad.toml`, "\nprot = 1\n");

test("lint prints excerpts, JSON or SARIF, and fails only for errors unless strict", () => {
  expect(run("lint", "bad.toml")).toMatchObject({
    status: 1,
    stdout:
      "bad.toml:2:1: error: Unknown key `prot`. Did you mean `port`? [unknown-key]\n 2 | prot = •\n   | ^^^^\n\nExcerpts show • for whatever could be a secret.\n1 error, 0 warnings and 0 hints in 1 file.\n",
  });
  expect([
    run("lint", "a b.toml").status,
    run("lint", "--strict", "a b.toml").status,
    run("lint", "--format", "xml", "a b.toml").status,
  ]).toEqual([0, 1, 2]);
  expect(JSON.parse(run("lint", "a b.toml", "gone.toml", "--format", "json").stdout)).toMatchObject([
    { file: "a b.toml", line: 8, column: 19, severity: "warning", rule: "glob-in-list" },
    { file: "gone.toml", severity: "error", message: "There is no such file." },
  ]);
  expect(JSON.parse(run("lint", "a b.toml", "--format", "sarif").stdout).runs[0].results).toMatchObject([
    {
      ruleId: "glob-in-list",
      level: "warning",
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "a%20b.toml" },
            region: { startLine: 8, startColumn: 19, endColumn: 27 },
          },
        },
      ],
    },
  ]);
});

test("no finding or excerpt repeats a secret, however the line is broken", () => {
  const secret = new Random(3).text(24);
  const lines = [
    `access_token = [{ name = "", secret = "${secret}", actions = [] }] # ${secret}`,
    `secrt = "${secret}"`,
    `password = ${secret}`,
    secret,
    `route = "${secret}`,
    `upstream = [{ url = "x://u:${secret}@h" }]`,
    `volatile = "${secret}"`,
    `[[index.upstream]]\nurl = "packages.example.com/${secret}/simple/"`,
    `[[index.webhook]]\nurl = "htps://chat.example.com/hooks/${secret}"`,
    `webhook = [{ secret = ["${secret}"] }]`,
  ];
  write(`${cwd}/secret.toml`, `[[index]]\n${lines.join("\n")}\n`);
  for (const format of ["text", "json", "sarif"]) {
    const { status, stdout } = run("lint", "secret.toml", "--format", format);
    expect([status, stdout.includes(secret.slice(0, 8))]).toEqual([1, false]);
  }
});

const uploaded = (days) => new Date(Date.now() - days * DAY).toISOString();
const FILES = [
  { filename: "numpy-2.2-py3-none-any.whl", "upload-time": uploaded(30) },
  { filename: "numpy-2.3-py3-none-win32.whl", "upload-time": uploaded(2) },
  { filename: "numpy-2.3.0.tar.gz", "upload-time": uploaded(2) },
];

test("why gives each file's verdict, rule, line and eligible time, or says that policy is not the cause", () => {
  write(`${cwd}/page.json`, `\uFEFF${JSON.stringify(projectPage("numpy", FILES))}`);
  const why = (requirement, index = "cache") =>
    run("why", requirement, "--config", "a b.toml", "--index", index, "--page", "page.json", "--json");
  expect(JSON.parse(why("NumPy[extra] == 2.3 ; python_version>'3'").stdout)).toMatchObject({
    predicted: true,
    files: [
      { state: "deny", rule: "wheel-platform-block-list", line: 5 },
      {
        state: "wait",
        rule: "release-delay",
        line: 6,
        eligibleAt: new Date(Math.floor(Date.parse(FILES[2]["upload-time"]) / 1000) * 1000 + 7 * DAY).toISOString(),
      },
    ],
  });
  for (const requirement of ["numpy<2.3", "numpy==9"])
    expect(JSON.parse(why(requirement).stdout).summary).toContain("Policy is not the cause");
  expect([why("numpy=2").status, why("numpy", "other").status, why("scipy").status]).toEqual([2, 2, 1]);
});

test("why asks the upstream, but never about a protected name", async () => {
  const upstream = await startUpstream(() => FILES);
  onTestFinished(() => upstream.stop());
  const config = write(`${cwd}/live.toml`, CACHE(`${upstream.origin}/simple`));
  const why = async (name) =>
    (await promisify(execFile)(process.execPath, ["dist/cli.js", "why", name, "--config", config, "--index", "cache"]))
      .stdout;
  expect(await why("numpy")).toContain("Predicted from the policy text. Policy allows 1 of 3");
  expect(await why("acme-billing")).toContain("at line 7 (protected-name)");
  expect(upstream.asked).toEqual(["/simple/numpy/"]);
});
