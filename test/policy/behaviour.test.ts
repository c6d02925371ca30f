import { createHash } from "node:crypto";
import { strToU8, zipSync } from "fflate";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../core/policy/config";
import { lint } from "../../core/policy/lint";
import { RULES } from "../../core/policy/rules";
import { Peryx, startUpstream } from "../../scripts/tools/peryx";

// Each warning claims that Peryx behaves in some way. Each case here draws the warning, then shows the real server doing it.
const filesOf = (name) =>
  [`${name}-2.0-py2.py3-none-any.whl`, `${name}-2.0-cp312-cp312-win_amd64.whl`, `${name}-2.0.tar.gz`].map((file) => ({
    filename: file.replace(name, name.replaceAll("-", "_")),
    size: 2000,
  }));
const upstream = await startUpstream((name, prefix) => (prefix === "empty" ? undefined : filesOf(name)));
afterAll(() => upstream.stop());

const TOKEN = 'access_token = [{ name = "t", secret = "example", actions = ["write", "delete"] }]';
const source = (name, prefix = "simple") => `{ name = "${name}", url = "${upstream.origin}/${prefix}/" }`;
const cache = (policy = "", more = "") =>
  `[[index]]\nname = "cache"\nupstream = [${source("u")}]\n${TOKEN}\n${more}\npolicy = { ${policy} }\n`;
const own = (policy = "", more = TOKEN) => `[[index]]\nname = "own"\nhosted = true\n${more}\npolicy = { ${policy} }\n`;
const all = (layers, policy = "", more = "") =>
  `[[index]]\nname = "all"\nlayers = [${layers}]\n${more}\npolicy = { ${policy} }\n`;
const AUTHORIZATION = { authorization: `Basic ${btoa("__token__:example")}` };

async function upload(peryx, route, name) {
  const stem = `${name.replaceAll("-", "_")}-1.0`;
  const files = {
    [`${stem}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${stem}.dist-info/WHEEL`]: "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  };
  const record = Object.entries(files).map(
    ([path, text]) => `${path},sha256=${createHash("sha256").update(text).digest("base64url")},${text.length}\n`,
  );
  files[`${stem}.dist-info/RECORD`] = `${record.join("")}${stem}.dist-info/RECORD,,\n`;
  const body = new FormData();
  for (const field of Object.entries({
    ":action": "file_upload",
    protocol_version: "1",
    name,
    version: "1.0",
    filetype: "bdist_wheel",
    pyversion: "py3",
    metadata_version: "2.1",
  }))
    body.set(...field);
  body.set(
    "content",
    new Blob([zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])))]),
    `${stem}-py3-none-any.whl`,
  );
  // Sent in one piece: Peryx hangs up on a refused upload without reading the rest.
  const whole = await new Response(body).blob().then((blob) => blob.arrayBuffer());
  const type = `multipart/form-data; boundary=${Buffer.from(whole).toString("latin1").split("\r")[0].slice(2)}`;
  return (
    await fetch(`${peryx.url}/${route}/`, {
      method: "POST",
      body: whole,
      headers: { ...AUTHORIZATION, "content-type": type },
    })
  ).status;
}

/** How many files an index serves, or the status with which it refuses. */
const served =
  (route, name = "demo") =>
  async (peryx) => {
    const { status, files } = await peryx.page(route, name);
    return status === 200 ? files.length : status;
  };
const uploads =
  (route, name = "demo") =>
  (peryx) =>
    upload(peryx, route, name);
const pushesBlob = async ({ url }) =>
  (
    await fetch(
      `${url}/v2/own/app/blobs/uploads/?digest=sha256:${createHash("sha256").update("layer").digest("hex")}`,
      { method: "POST", body: "layer", headers: AUTHORIZATION },
    )
  ).status;
const listsTags =
  (route) =>
  async ({ url }) =>
    (await fetch(`${url}/v2/${route}/demo/tags/list`).then((reply) => reply.json())).tags?.length ?? 0;

const CASES = [
  ["glob-in-list", cache('block_projects = ["evil-*"]'), [served("cache", "evil-twin")], [3]],
  ["glob-in-list", cache('allow_projects = ["*"]'), [served("cache")], [403]],
  ["glob-in-list", cache('block_wheel_platforms = ["win*"]'), [served("cache")], [3]],
  [
    "glob-in-list",
    `[[index]]\nname = "cache"\nupstream = [${source("a", "empty")}, ${source("b")}]\nprotected = ["de*", "exact"]\npins = { "d*" = "a" }\n`,
    [served("cache"), served("cache", "exact")],
    [3, 404],
  ],
  [
    "misplaced-wildcard",
    cache('protected_names = ["*-internal", "acme-*"]'),
    [served("cache", "a-internal"), served("cache", "acme-a")],
    [3, 403],
  ],
  ["not-a-name", cache('block_projects = ["demo<3", " demo", "demo[x]", "demo, other"]'), [served("cache")], [3]],
  [
    "impossible-tag",
    cache('block_wheel_pythons = ["py2.py3", "CP312", "cp312-cp312", "3.12"]'),
    [served("cache")],
    [3],
  ],
  [
    "unnormalised-glob",
    own("", TOKEN.replace("actions", 'resources = ["Acme_*", "demo*"], actions')),
    [uploads("own", "acme-a"), uploads("own")],
    [403, 200],
  ],
  ["allowed-and-blocked", cache('allow_projects = ["demo"], block_projects = ["Demo"]'), [served("cache")], [403]],
  ["duplicate-entry", cache('allow_projects = ["demo", "Demo"]'), [served("cache")], [3]],
  [
    "twin-lists-differ",
    cache('allow_resources = ["a"], allow_projects = ["a", "demo"]'),
    [served("cache"), served("cache", "a")],
    [403, 3],
  ],
  ["twin-limits-differ", cache("max_artifact_size_bytes = 1000, max_file_size_bytes = 5000"), [served("cache")], [0]],
  ["all-types-blocked", cache('block_package_types = ["wheel", "sdist"]'), [served("cache")], [0]],
  ["unsatisfiable-versions", cache('allow_versions = ">=2,<1"'), [served("cache")], [0]],
  [
    "zero-limit",
    cache("max_file_size_bytes = 0") + own("max_projects = 0"),
    [served("cache"), uploads("own")],
    [0, 403],
  ],
  ["empty-allow-list", cache("allow_projects = []"), [served("cache")], [3]],
  ["missing-any-platform", cache('allow_wheel_platforms = ["win_amd64"]'), [served("cache")], [2]],
  [
    "tags-without-wheels",
    cache('allow_package_types = ["sdist"], allow_wheel_pythons = ["py3"]'),
    [served("cache")],
    [1],
  ],
  [
    "denied-by-layer",
    cache('block_projects = ["demo"]') + own() + all('"own", "cache"', 'allow_projects = ["demo"]'),
    [uploads("own"), served("all")],
    [200, 403],
  ],
  ["unused-fallback-mode", cache('fallback_mode = "no-fallback"'), [served("cache")], [3]],
  ["unused-protection", cache() + own('protected_names = ["demo"]') + all('"own", "cache"'), [served("all")], [3]],
  [
    "unused-upload-rule",
    cache('required_attestations = ["x"], max_projects = 1'),
    [served("cache"), served("cache", "other")],
    [3, 3],
  ],
  [
    "unused-upload-rule",
    own('quota_audit = true, attestation_mode = "audit", block_projects = ["demo"]'),
    [uploads("own")],
    [403],
  ],
  ["unused-upload-rule", own("max_resource_size_bytes = 1", `ecosystem = "oci"\n${TOKEN}`), [pushesBlob], [201]],
  [
    "unused-role-key",
    cache("", "hosted = true\nvolatile = true") + own("", `offline = true\n${TOKEN}`),
    [served("cache"), uploads("own")],
    [3, 200],
  ],
  ["empty-layers", all(""), [served("all")], [404]],
  [
    "write-target-not-a-layer",
    cache() + own() + all('"cache"', "", 'write_target = "own"'),
    [uploads("all"), served("own"), served("all")],
    [200, 1, 3],
  ],
  ["mixed-ecosystems", own() + all('"own"', "", 'ecosystem = "oci"'), [uploads("own"), listsTags("all")], [200, 0]],
  ["dependency-confusion", cache() + own() + all('"own", "cache"'), [uploads("all"), served("all")], [200, 4]],
  ["open-layer", cache() + all('"cache"', 'block_projects = ["demo"]'), [served("all"), served("cache")], [403, 3]],
  [
    "delayed-own-uploads",
    own() + all('"own"', "min_release_age_secs = 3600"),
    [uploads("all"), served("own"), served("all")],
    [200, 1, 0],
  ],
  [
    "protected-own-uploads",
    cache('protected_names = ["demo"]') + own() + all('"own", "cache"'),
    [uploads("own"), served("all")],
    [200, 403],
  ],
];

test("every warning and hint has a case", () => {
  expect([...new Set(CASES.map(([rule]) => rule))]).toEqual(
    RULES.filter(({ severity }) => severity !== "error").map(({ name }) => name),
  );
});

test.each(CASES)("%s (case %#)", async (rule, text, steps, expected) => {
  expect(lint(readConfig(text)).map((finding) => finding.rule)).toContain(rule);
  const peryx = new Peryx();
  onTestFinished(() => peryx.remove());
  await peryx.start(text);
  const seen = [];
  for (const step of steps) seen.push(await step(peryx));
  expect(seen).toEqual(expected);
});

test("a name that is protected on the virtual index as well is served from uploads", async () => {
  const protect = 'protected_names = ["demo"]';
  const config = cache(protect) + own() + all('"own", "cache"', protect);
  expect(lint(readConfig(config)).map(({ rule }) => rule)).not.toContain("protected-own-uploads");
  const peryx = new Peryx();
  onTestFinished(() => peryx.remove());
  await peryx.start(config);
  expect([await uploads("own")(peryx), await served("all")(peryx)]).toEqual([200, 1]);
});
