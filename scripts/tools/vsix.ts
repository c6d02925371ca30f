import { createVSIX } from "@vscode/vsce";
import { run } from "./install";

export const VSIX = "out/docket.vsix";

export async function buildVsix(): Promise<string> {
  run(process.execPath, ["esbuild.mjs"]);
  await createVSIX({
    packagePath: VSIX,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    readmePath: "media/marketplace.md",
  });
  return VSIX;
}
