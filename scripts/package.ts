import { run } from "./tools/install";
import { buildVsix } from "./tools/vsix";

await buildVsix();
run("npm", ["pack", "--ignore-scripts", "--pack-destination", "out", "--loglevel", "warn"]);
