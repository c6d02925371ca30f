// Builds dist/, which both the .vsix and the npm package ship.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const commands = readdirSync("cli/commands").map((file) => basename(file, ".ts"));

/** The command line loads each command from a file of its own, so that one does not pay to parse the others. */
const separateCommands = {
  name: "separate-commands",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/commands\// }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: `./cli-${basename(path)}.js`, external: true } : undefined,
    );
  },
};

const common = {
  bundle: true,
  minify: true,
  keepNames: false,
  metafile: true,
  legalComments: "none",
  logLevel: "warning",
};

const results = await Promise.all([
  build({
    ...common,
    entryPoints: {
      extension: "extension/main.ts",
      "extension-policy": "extension/policy/client.ts",
      "language-server": "language-server/main.ts",
      worker: "core/work/worker.ts",
      cli: "cli/main.ts",
      ...Object.fromEntries(commands.map((name) => [`cli-${name}`, `cli/commands/${name}.ts`])),
    },
    outdir: "dist",
    platform: "node",
    target: "node20",
    format: "cjs",
    mainFields: ["module", "main"],
    supported: { "dynamic-import": false },
    external: ["vscode", "libsql", "pg"],
    plugins: [separateCommands],
  }),
  build({
    ...common,
    entryPoints: {
      inbox: "webview/inbox/main.ts",
      history: "webview/history/main.ts",
      reader: "webview/reader.ts",
      page: "webview/page.css",
      hub: "hub/hub.css",
    },
    outdir: "dist/web",
    format: "iife",
    target: "es2022",
    loader: { ".ttf": "file" },
  }),
]);
copyFileSync("node_modules/sql.js/dist/sql-wasm.wasm", "dist/sql-wasm.wasm");
copyFileSync("media/icon.svg", "dist/web/icon.svg");

// What each bundle holds and imports, for the import-boundary test.
mkdirSync("out", { recursive: true });
const merged = (part) => Object.assign({}, ...results.map(({ metafile }) => metafile[part]));
writeFileSync("out/meta.json", JSON.stringify({ inputs: merged("inputs"), outputs: merged("outputs") }));

// The licence of every package that has code or a font in a bundle.
const shipped = Object.values(merged("outputs")).flatMap(({ inputs }) =>
  Object.keys(inputs).filter((file) => inputs[file].bytesInOutput),
);
const notices = [...new Set(shipped.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []))]
  .sort()
  .map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const texts = readdirSync(folder)
      .filter((file) => /^(?:licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
