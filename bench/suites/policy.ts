import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../core/policy/schema/root";
import type { Type } from "../../core/policy/schema/types";
import { parseToml } from "../../core/policy/toml/parse";
import { LspClient } from "../../scripts/tools/lsp-client";
import { projectPage } from "../../scripts/tools/peryx";
import { type Bench, command, docket, ms, peakOf, timed, told } from "../measure";
import { offline, PEERS } from "../peers";
import { Random } from "../random";

/** Docket's own table of keys, as the JSON Schema that the peers validate against. */
function jsonSchema(type: Type): object {
  if (type.kind === "list") return { type: "array", items: jsonSchema(type.of) };
  if (type.kind === "map") return { type: "object", additionalProperties: jsonSchema(type.of) };
  if (type.kind === "word") return { type: "string", enum: type.words };
  if (type.kind !== "table") return { type: type.kind };
  const fields = typeof type.fields === "function" ? type.fields(parseToml("").root, "pypi") : type.fields;
  return {
    type: "object",
    additionalProperties: type.open ?? false,
    properties: Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, jsonSchema(field.type)])),
  };
}

const index = (random: Random, number: number): string =>
  `[[index]]\nname = "i${number}"\nupstream = [{ name = "u", url = "http://127.0.0.1:1/" }]\n\n[index.policy]\nblock_projects = ["${random.hex(8)}", "${random.hex(9)}"]\nallow_versions = ">=${random.below(9)}"\nmax_file_size_bytes = ${1 + random.below(1e9)}\nblock_wheel_platforms = ["win32"]\n\n`;

/** From an edit that adds or removes an unknown key, to the diagnostics that show it. */
async function editToDiagnostics(client: LspClient, uri: string, text: string, runs: number): Promise<number> {
  const flagged = (wanted: boolean): Promise<unknown> =>
    client.diagnostics(uri, (all) => all.some(({ message }) => String(message).includes("zzz")) === wanted);
  const bad = text.replace("\n", "\nzzz = 1\n");
  await Promise.all([flagged(true), client.open(uri, bad)]);
  const range = (
    lines: number,
  ): { start: { line: number; character: number }; end: { line: number; character: number } } => ({
    start: { line: 1, character: 0 },
    end: { line: 1 + lines, character: 0 },
  });
  const edit = (run: number): Promise<unknown> => {
    const adds = run % 2 === 1;
    return Promise.all([
      flagged(adds),
      client.incremental
        ? client.change(uri, adds ? "zzz = 1\n" : "", range(adds ? 0 : 1))
        : client.change(uri, adds ? bad : text),
    ]);
  };
  // Nobody types in the first half second, which every server is given to settle.
  await sleep(500);
  await timed(4, edit);
  return timed(runs, edit);
}

export async function run({ seed, folder, env, row }: Bench): Promise<void> {
  const random = new Random(seed);
  const schema = join(folder, "schema.json");
  writeFileSync(schema, JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", ...jsonSchema(ROOT) }));
  const head = `#:schema ${pathToFileURL(schema)}\n`;
  const names = (count: number): string =>
    `${head}${index(random, 0)}allow_projects = [\n${Array.from({ length: count }, () => `  "${random.hex(12)}",\n`).join("")}]\n`;
  const inputs = [
    ...[100, 1000, 10_000].map((lines) => [
      `${lines} lines`,
      head + Array.from({ length: lines / 10 }, (_, number) => index(random, number)).join(""),
    ]),
    ["5,000 names", names(5000)],
    ["50,000 names", names(50_000)],
  ] as [string, string][];
  const servers = {
    Docket: docket("lsp", "--stdio"),
    Taplo: offline(PEERS.taplo(), "lsp", "stdio"),
    Tombi: offline(PEERS.tombi(), "lsp", "--offline"),
  };
  for (const [input, text] of inputs) {
    const file = join(folder, "peryx.toml");
    const uri = pathToFileURL(file).href;
    writeFileSync(file, text);
    const bare = await command([process.execPath, ["-e", "0"]], { env, runs: 31 });
    row(
      "`docket lint`",
      input,
      told(await command(docket("lint", file), { env, runs: text.length > 1e5 ? 5 : 31 })),
      `\`node -e 0\` ${ms(bare.wall)}`,
    );
    const results: string[] = [];
    let features = "";
    for (const [name, [program, args]] of Object.entries(servers)) {
      if (name !== "Docket" && input.includes("names")) continue;
      const client = await new LspClient(
        program,
        args,
        { env, cwd: folder },
        { schema: { enabled: true, catalogs: [] } },
      ).initialise({ workspaceFolders: [{ uri: pathToFileURL(folder).href, name: "bench" }] });
      results.push(
        `${name === "Docket" ? "" : `${name} `}${ms(await editToDiagnostics(client, uri, text, text.length > 1e5 ? 10 : 40))}, ${peakOf(client.child.pid).toFixed(0)} MB`,
      );
      const at = (feature: string): Promise<number> =>
        timed(21, () => client.ask(feature, uri, { position: { line: 7, character: 3 } }));
      if (name === "Docket") features = `${ms(await at("hover"))}, ${ms(await at("completion"))}`;
      client.stop();
    }
    row("Edit to diagnostics (LSP)", input, results[0] as string, results.slice(1).join("; "));
    row("Hover, completion (LSP)", input, features);
  }
  for (const count of [30, 3000, 30_000]) {
    const page = join(folder, "page.json");
    writeFileSync(
      page,
      JSON.stringify(
        projectPage(
          "demo",
          Array.from({ length: count }, (_, at) => ({
            filename: `demo-${random.below(12)}.${at}-py3-none-${random.pick(["any", "win32"])}.whl`,
            size: 10,
          })),
        ),
      ),
    );
    writeFileSync(join(folder, "why.toml"), inputs[0]?.[1] ?? "");
    row(
      "`docket why`",
      `${count} files`,
      told(
        await command(
          docket("why", "demo", "--config", join(folder, "why.toml"), "--index", "i0", "--page", page, "--json"),
          { env, runs: 3 },
        ),
      ),
    );
  }
}
