import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../core/policy/config";
import { filesInPage } from "../../core/policy/project-page";
import { explain } from "../../core/policy/why";
import { Peryx } from "../../scripts/tools/peryx";
import { listen } from "../support/loopback";

const HASH = `#sha256=${"a".repeat(64)}`;
const OLD = 'data-upload-time="2020-01-01T00:00:00Z"';
const HTML = `<!DOCTYPE html><html><body>
<a href="/f/demo-1.0%2Bcpu-py3-none-any.whl${HASH}" data-requires-python=">=3.8" data-size="10" ${OLD}>a wheel</a>
<A data-size='10' data-upload-time='2020-01-01T00:00:00&#43;00:00' HREF='../../f/demo-1.0.tar.gz?v=1${HASH}'>x</A>
<!-- <a href="demo-0.1.tar.gz${HASH}" data-size="10" ${OLD}>x</a> -->
<a href="demo-2.0.tar.gz${HASH}" ${OLD}>no size</a>
<a href="demo-3.0.tar.gz${HASH}" data-size="10" data-upload-time="2020-01-01T00:00Z">no seconds</a>
</body></html>`;
const server = createServer(({ url }, response) => {
  const status = { html: 200, locked: 401 }[url.split("/")[1]] ?? 404;
  response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(HTML);
}).listen(0, "127.0.0.1");
await once(server, "listening");
afterAll(() => void server.close().closeAllConnections());

const source = (name, more = "") =>
  `{ name = "${name}", url = "http://127.0.0.1:${server.address().port}/${name}/"${more} }`;
const cache = (sources, more = "") => `[[index]]\nname = "cache"\nupstream = [${sources}]\n${more}\n`;
const why = (text, index = "cache", page) => explain(readConfig(text), index, "demo", page);

test("an HTML page, fetched or saved, gives the files that Peryx serves", async () => {
  const text = cache(source("html"), "policy = { max_file_size_bytes = 100, min_release_age_secs = 60 }");
  const { files } = await why(text);
  expect(files.map(({ rule }) => rule)).toEqual([null, null, "max-artifact-size", "release-delay"]);
  expect((await why(text, "cache", { name: "demo.HTML", text: HTML })).files).toEqual(files);
  const peryx = new Peryx();
  onTestFinished(() => peryx.remove());
  await peryx.start(text);
  expect((await peryx.page("cache", "demo")).files.sort()).toEqual(
    files.flatMap(({ state, filename }) => (state === "allow" ? filename : [])).sort(),
  );
});

test("a size or time of the wrong kind is an error, and only RFC 3339 is a time", () => {
  const read = (more) => filesInPage(JSON.stringify({ files: [{ filename: "a", ...more }] }), "demo", "page")[0];
  for (const size of ["10", -1, 1.5]) expect(() => read({ size })).toThrow("files[0].size must be");
  expect(() => read({ "upload-time": 1 })).toThrow("files[0].upload-time must be");
  expect(
    [
      "1970-01-01T01:00:05.9+01:00",
      "1970-01-01t00:00:00z",
      "2020-02-30T00:00:00Z",
      "2020-01-01T00:00:00+0000",
      null,
    ].map((time) => read({ "upload-time": time }).uploadedAt),
  ).toEqual([5, 0, null, null, null]);
});

test("routing, offline mode and an unused credential are named as other causes", async () => {
  const both = [source("empty"), source("html")];
  const signedIn = ', token_env = "UPSTREAM_TOKEN"';
  for (const [text, cause] of [
    [cache(both, 'pins = { demo = "empty" }'), '`pins`, "cache" asks only its upstream "empty"'],
    [cache(both, 'protected = ["demo"]'), "`protected`"],
    [cache(both, "fallback = false"), "`fallback`"],
    [cache(both, "offline = true"), "offline = true"],
    [cache(source("empty", signedIn)), "`token_env`"],
  ])
    expect((await why(text)).notes).toEqual([expect.stringContaining(cause)]);
  await expect(why(cache(source("locked", signedIn)))).rejects.toThrow(/401\. .*`token_env`.*--page/);
});

test("a name protected on a virtual index may still be uploaded, and one protected on its cache may not", async () => {
  const guard = 'policy = { protected_names = ["demo"] }';
  const layered = (below, above) =>
    `${cache(source("html"), below)}[[index]]\nname = "own"\nhosted = true\n[[index]]\nname = "all"\nlayers = ["own", "cache"]\n${above}`;
  expect((await why(layered("", guard), "all")).summary).toContain("unless it was uploaded");
  expect(await why(layered(guard, ""), "all")).toMatchObject({
    summary: expect.stringContaining('"cache" is the cause, at'),
    notes: [expect.stringContaining("uploads included")],
  });
});

test.each([
  ["is refused", (_request, response) => response.writeHead(401).end()],
  ["is cut off", ({ socket }) => socket.destroy()],
  ["ends halfway", ({ socket }, response) => response.writeHead(200).write("{", () => socket.destroy())],
])("a request that %s names the upstream, and asks for a saved project page", async (_name, answer) => {
  const { url } = await listen(answer);
  await expect(why(cache(`{ name = "u", url = "${url}/" }`))).rejects.toThrow(/^The upstream at .*project page/);
});

test.each(["user:p%40ss", "user:100%", "token-alone"])(
  "the credential %s in an address is sent as Peryx sends it",
  async (credential) => {
    const sent = [];
    const { url } = await listen(({ url: path, headers }, response) => {
      if (path === "/demo/") sent.push(headers.authorization);
      response.writeHead(404).end();
    });
    const text = cache(`{ name = "u", url = "${url.replace("//", `//${credential}@`)}/" }`);
    const peryx = new Peryx();
    onTestFinished(() => peryx.remove());
    await (await peryx.start(text)).page("cache", "demo");
    const theirs = sent.splice(0);
    await why(text);
    expect([theirs[0], sent]).toEqual([expect.stringMatching(/^Basic /), [theirs[0]]]);
  },
);
