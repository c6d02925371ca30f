import { chmodSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { desktopEditor, profile } from "../../scripts/tools/editor";
import { scratch, write } from "../support/files";

test("the extension host's suite passes", async () => {
  const [workspace, folder] = [scratch(), scratch()];
  const result = join(folder, "result.json");
  await build({
    entryPoints: ["test/editor/suite.ts"],
    outfile: "out/suite.js",
    bundle: true,
    platform: "node",
    external: ["vscode", "mocha"],
  });
  const standIn = write(
    join(folder, "code"),
    `#!/bin/sh\nexec "${process.execPath}" --import tsx test/editor/as-desktop.mts "$@"\n`,
  );
  chmodSync(standIn, 0o755);
  await runTests({
    vscodeExecutablePath: (await desktopEditor()) ?? standIn,
    extensionDevelopmentPath: resolve("."),
    extensionTestsPath: resolve("out/suite.js"),
    launchArgs: [
      workspace,
      ...profile(folder).flatMap((arg, index, all) => (index % 2 ? [] : `${arg}=${all[index + 1]}`)),
    ],
    extensionTestsEnv: { SUITE_RESULT: result },
  });
  const { failures, passes, total } = JSON.parse(readFileSync(result, "utf8"));
  expect([failures, passes, total > 0]).toEqual([0, total, true]);
});
