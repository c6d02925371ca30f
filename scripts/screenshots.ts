import { copyFileSync, mkdirSync } from "node:fs";
import { run } from "./tools/install";

run("npm", ["test", "--", "test/editor/story", "test/editor/policy"]);
mkdirSync("docs/images", { recursive: true });
for (const name of ["inbox", "policy-hover"]) copyFileSync(`out/screenshots/${name}.png`, `docs/images/${name}.png`);
