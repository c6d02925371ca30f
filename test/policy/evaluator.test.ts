import { expect, onTestFinished, test } from "vitest";
import { Random } from "../../bench/random";
import { decisionsAt } from "../../core/decisions/client";
import { readConfig } from "../../core/policy/config";
import { explain } from "../../core/policy/why";
import { DAY } from "../../core/words";
import { Peryx, projectPage, startUpstream } from "../../scripts/tools/peryx";

const BATCHES = Number(process.env.BATCHES ?? 6);
const VERSIONS = [
  "0.9",
  "1",
  "1.0",
  "1.0a1",
  "1.0rc2",
  "1.0.dev3",
  "1.0.post1",
  "1.0+local",
  "1.0.1",
  "1.5",
  "1.5.0b1.post2.dev1",
  "2.0",
  "2.0a1",
  "2.0.dev0",
  "1!0.5",
  "01.05",
];
const PYTHONS = ["py3", "py2", "cp312", "CP312"];
const PLATFORMS = ["any", "win32", "manylinux1_x86_64", "linux_x86_64"];
const NAMES = ["demo-pkg", "Demo_Pkg", "demo.pkg", "other", "demo-*", "de*", "*"];

function randomFiles(random) {
  const tag = (tags) => [...new Set([random.pick(tags), ...random.some(tags, 0.15)])].join(".");
  const files = Array.from({ length: 14 }, () => {
    const stem = `demo_pkg-${random.pick([...VERSIONS, "x.y"])}`;
    const filename = random.chance(0.6)
      ? `${stem}${random.pick(["", "", "-1", "-b"])}-${tag(PYTHONS)}-none-${tag(PLATFORMS)}.whl`
      : stem + random.pick([".tar.gz", ".tar.gz", ".zip", ".tar.bz2", "-py3.egg"]);
    const uploaded = new Date(Date.now() - random.pick([0.5, 3, 30]) * DAY).toISOString();
    return [
      filename,
      {
        filename,
        ...(random.chance(0.95) && { size: random.pick([10, 1000, 1001, 5000]) }),
        ...(random.chance(0.9) && { "upload-time": uploaded }),
      },
    ];
  });
  return [...new Map(files).values()];
}

function randomPolicy(random, virtual) {
  const list = (values) => JSON.stringify([random.pick(values), ...random.some(values, 0.3)]);
  const clause = () =>
    random.chance(0.2)
      ? random.pick(["==1.*", "!=1.0.*", "~=1.0", "~=1.0.0", "==1.0+local", "===1.0"])
      : random.pick(["<", "<=", ">", ">=", "==", "!="]) +
        random.pick(VERSIONS.filter((version) => !version.includes("+")));
  const keys = [
    ...[
      "allow_resources",
      "allow_projects",
      "block_resources",
      "block_projects",
      "protected_resources",
      "protected_names",
    ].map((key) => [key, list(NAMES), 0.035]),
    ...["max_artifact_size_bytes", "max_file_size_bytes"].map((key) => [key, random.pick([1000, 4000]), 0.12]),
    ["max_project_size_bytes", random.pick([6000, 60_000]), 0.06],
    ["allow_versions", JSON.stringify(random.chance(0.7) ? clause() : `${clause()},${clause()}`), 0.45],
    ...["allow", "block"].flatMap((kind) => [
      [`${kind}_package_types`, list(["wheel", "sdist"]), 0.1],
      [`${kind}_wheel_pythons`, list(PYTHONS), 0.15],
      [`${kind}_wheel_platforms`, list(PLATFORMS), 0.15],
    ]),
    ["min_release_age_secs", random.pick([0, 86_400, 604_800]), 0.25],
    ["fallback_mode", JSON.stringify(random.pick(["private-first", "no-fallback"])), virtual ? 0.1 : 0],
  ];
  return `policy = { ${keys
    .filter(([, , chance]) => random.chance(chance))
    .map(([key, value]) => `${key} = ${value}`)
    .join(", ")} }\n`;
}

test("each file's verdict and rule are the real server's, through virtual layers too", {
  timeout: BATCHES * 100_000,
}, async () => {
  const pages = new Map();
  const upstream = await startUpstream((_name, prefix) => pages.get(prefix));
  onTestFinished(() => upstream.stop());
  const disagreements = [];
  const rules = new Set();
  let pairs = 0;
  for (let batch = 0; batch < BATCHES; batch++) {
    const stacks = Array.from({ length: 50 }, (_, number) => {
      const seed = batch * 50 + number;
      const random = new Random(seed);
      const names = Array.from({ length: 1 + random.below(3) }, (_each, depth) => `s${seed}d${depth}`);
      pages.set(names[0], randomFiles(random));
      const role = (depth) =>
        depth
          ? `layers = ["${names[depth - 1]}"]`
          : `upstream = [{ name = "u", url = "${upstream.origin}/${names[0]}/" }]`;
      const text = names
        .map(
          (name, depth) =>
            `[[index]]\nname = "${name}"\n${role(depth)}\naccess_token = [{ name = "t", secret = "example", actions = ["write"] }]\n${randomPolicy(random, depth)}`,
        )
        .join("");
      return { names, text };
    });
    const peryx = new Peryx();
    onTestFinished(() => peryx.remove());
    await peryx.start(stacks.map(({ text }) => text).join(""));
    const fetchPage = decisionsAt(peryx.url, { user: "__token__", secret: "example" });
    for (const { names, text } of stacks) {
      const real = await peryx.page(names.at(-1), "demo-pkg");
      const denials = [];
      for (const repository of names)
        denials.push(
          ...(await fetchPage({ repository, state: "deny", limit: 100 })).decisions.filter(
            ({ action }) => action === "serve",
          ),
        );
      const { files } = await explain(readConfig(text), names.at(-1), "demo-pkg", {
        name: "page",
        text: JSON.stringify(projectPage("demo-pkg", pages.get(names[0]))),
      });
      expect(files).toHaveLength(pages.get(names[0]).length);
      for (const { filename, state, rule } of files) {
        const recorded = denials.find(({ artifact }) => artifact === filename)?.rule;
        // A refusal's body calls the resource lists project lists. The record has the rule's own id.
        const refusal = denials.find(({ artifact }) => !artifact)?.rule ?? real.rule;
        const theirs = real.files.includes(filename)
          ? null
          : real.rule === "max-project-size"
            ? (recorded ?? real.rule)
            : (refusal ?? recorded);
        if (rule !== theirs || (state === "allow") !== (theirs === null))
          disagreements.push(
            `${names.at(-1)} ${filename}: ${rule}, but ${theirs} (${real.status}) ${text.match(/policy = .*/g)}`,
          );
        rules.add(theirs);
        pairs++;
      }
    }
    await peryx.remove();
  }
  expect([...new Map(disagreements.map((line) => [line.split(" ")[0], line])).values()]).toEqual([]);
  expect([pairs > 2000, rules.size]).toEqual([true, 17]);
});
