// Records media/sample/decisions.json from a real Peryx that runs the sample policy over a stub upstream.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../core/protocol/ids";
import { DAY } from "../core/words";
import { Peryx, type StubFile, startUpstream } from "./tools/peryx";

const file = (filename: string, megabytes: number, days: number): StubFile => ({
  filename,
  size: megabytes * 1e6,
  "upload-time": new Date(Date.now() - days * DAY).toISOString(),
});
const projects: Record<string, StubFile[]> = {
  numpy: [
    file("numpy-2.2.0-cp312-cp312-win32.whl", 6, 200),
    file("numpy-2.2.0-cp312-cp312-manylinux_2_28_x86_64.whl", 16, 200),
    file("numpy-2.3.0-cp312-cp312-manylinux_2_28_x86_64.whl", 16, 2),
  ],
  requests: [file("requests-2.32.0-py3-none-any.whl", 1, 300)],
  torch: [file("torch-2.7.0-cp312-cp312-manylinux_2_28_x86_64.whl", 865, 90)],
  "evil-logger": [file("evil_logger-1.0-py3-none-any.whl", 1, 30)],
};
const [upstream, peryx, token] = [await startUpstream((name) => projects[name]), new Peryx(), randomId()];
mkdirSync(join(peryx.folder, "secrets"));
writeFileSync(join(peryx.folder, "secrets/docket"), token);
await peryx.start(
  readFileSync("media/sample/peryx.toml", "utf8").replace("https://packages.example.com", upstream.origin),
);
for (const name of [...Object.keys(projects), "reqeusts"]) await peryx.page("pypi", name);
const reply = await fetch(`${peryx.url}/+policy/decisions?repository=pypi&limit=100`, {
  headers: { authorization: `Basic ${btoa(`__token__:${token}`)}` },
});
writeFileSync("media/sample/decisions.json", `${await reply.text()}\n`);
await peryx.remove();
upstream.stop();
