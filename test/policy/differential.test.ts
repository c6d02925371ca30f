import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Random } from "../../bench/random";
import { readConfig } from "../../core/policy/config";
import { lint } from "../../core/policy/lint";
import { Peryx, peryxPath } from "../../scripts/tools/peryx";
import { scratch, write } from "../support/files";
import { mutatedConfig } from "./mutations";

const CONFIGS = Number(process.env.CONFIGS ?? 1500);
const folder = scratch();
const peryx = peryxPath();
const errors = (text) => lint(readConfig(text)).filter(({ severity }) => severity === "error");
const check = (text) =>
  spawnSync(peryx, ["config", "check", "-c", write(`${folder}/peryx.toml`, text)], {
    encoding: "utf8",
    env: { RUST_BACKTRACE: "0" },
  });

test("Docket reports an error exactly when `peryx config check` refuses", { timeout: 60_000 + CONFIGS * 400 }, () => {
  const disagreements = [];
  let refused = 0;
  for (let seed = 1; seed <= CONFIGS; seed++) {
    const text = mutatedConfig(new Random(seed));
    const ours = errors(text).filter(({ rule }) => rule !== "refused-at-start");
    const { status, stderr } = check(text);
    refused += Number(status !== 0);
    if ((status !== 0) !== ours.length > 0)
      disagreements.push(
        `${seed}: ${stderr.replace(/\s+/g, " ").slice(0, 220) || `${ours[0].message} ${text.slice(ours[0].start, ours[0].end)}`}`,
      );
  }
  expect(disagreements).toEqual([]);
  expect(Math.min(refused, CONFIGS - refused)).toBeGreaterThan(CONFIGS / 4);
});

test.each([
  "hosted =\ntrue",
  "hosted\n= true",
  "hosted = # why\ntrue",
  'hosted = true, policy = { block_projects =\n["a"] }',
  "hosted =\n",
])("a line break inside an inline table's pair is judged as Peryx does: %j", (pair) => {
  const text = `index = [{ name = "own", ${pair} }]\n`;
  expect(errors(text).length > 0).toBe(check(text).status !== 0);
});

test("a table that a dotted key has added to cannot get a header afterwards", () => {
  const text = '[[index]]\nname = "a"\nhosted = true\n[index.prefetch.a.b]\n[index.prefetch]\na.c = 1\n';
  for (const [each, status] of [
    [text, 0],
    [`${text}[index.prefetch.a]\n`, 1],
  ])
    expect([errors(each).length, check(each).status]).toEqual([status, status]);
});

const upstream = (name, url = "http://127.0.0.1:1/", more = "") =>
  `[[index.upstream]]\nname = "${name}"\nurl = "${url}"\n${more}\n`;

test.each([
  ["an empty upstream name", upstream("")],
  ["a repeated upstream name", upstream("a") + upstream("a")],
  ["a pin to an unknown upstream", `pins = { x = "b" }\n${upstream("a")}`],
  ["an empty name in pins", `pins = { "" = "a" }\n${upstream("a")}`],
  ["an empty name in protected", `protected = [""]\n${upstream("a")}`],
  ["a malformed second url", upstream("a") + upstream("b", "nowhere")],
  ["a malformed artifact_url", upstream("a", undefined, 'artifact_url = "nowhere"')],
])("only `serve` refuses %s", async (_name, rest) => {
  const text = `[[index]]\nname = "cache"\n${rest}`;
  expect([errors(text).map(({ rule }) => rule), check(text).status]).toEqual([["refused-at-start"], 0]);
  const server = new Peryx();
  await expect(server.start(text).finally(() => server.remove())).rejects.toThrow("ended with code 1");
});
