import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const { inputs, outputs } = JSON.parse(readFileSync("out/meta.json", "utf8"));
const own = Object.entries(inputs).filter(([file]) => !file.includes("node_modules"));
const imports = (folder) =>
  own.filter(([file]) => file.startsWith(folder)).flatMap(([, input]) => input.imports.map(({ path }) => path));
const bundled = (name) =>
  Object.entries(outputs[`dist/${name}.js`].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput)
    .map(([file]) => file);

test("core imports nothing that is built on it, and no HTTP server", () => {
  expect(imports("core/").length).toBeGreaterThan(100);
  expect(
    imports("core/").filter((path) => /^(extension|webview|hub|cli|language-server)\/|hono|^node:https?$/.test(path)),
  ).toEqual([]);
});

test("only the extension imports vscode", () => {
  const importers = own
    .filter(([, input]) => input.imports.some(({ path }) => path === "vscode"))
    .map(([file]) => file.split("/")[0]);
  expect([...new Set(importers)]).toEqual(["extension"]);
});

test("the hub holds no code that reads sessions or signs a grant", () => {
  const fromCore = bundled("cli-hub").filter((file) => file.startsWith("core/"));
  expect(fromCore).toContain("core/protocol/signatures.ts");
  expect(
    fromCore.filter(
      (file) => !/^core\/(protocol\/|decisions\/|(errors|words|origin|home|sqljs|replace-file)\.ts)/.test(file),
    ),
  ).toEqual([]);
});

test("the command line can neither sign nor send, and only the hub loads a database driver", () => {
  for (const [file, output] of Object.entries(outputs)) {
    const name = /^dist\/(.*)\.js$/.exec(file)?.[1];
    if (name?.startsWith("cli"))
      expect(bundled(name).filter((each) => /device-key|consent\/decisions|core\/sync\//.test(each))).toEqual([]);
    if (name !== "cli-hub") expect(output.imports.filter(({ path }) => /^(libsql|pg)$/.test(path))).toEqual([]);
  }
});

test("the extension host neither parses nor scrubs, and cannot listen on a port", () => {
  expect(bundled("extension").filter((file) => /sessions\/readers|scrub\/rules|sql\.js/.test(file))).toEqual([]);
  expect(outputs["dist/extension.js"].imports.filter(({ path }) => /^(node:)?(net|https?|dgram)$/.test(path))).toEqual(
    [],
  );
});
