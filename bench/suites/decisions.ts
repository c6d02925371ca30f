import { LspClient } from "../../scripts/tools/lsp-client";
import { type Bench, docket, ms, peakOf, timed } from "../measure";
import { Random } from "../random";

const URI = "file:///peryx.toml";
const policy = (limit: number): string =>
  `[[index]]\nname = "r"\nupstream = [{ name = "u", url = "http://127.0.0.1:1/" }]\n[index.policy]\nblock_projects = ["p1"]\nallow_versions = "<${limit}"\n`;

export async function run({ seed, env, row }: Bench): Promise<void> {
  const random = new Random(seed);
  for (const count of [1000, 10_000, 100_000]) {
    const decisions = Array.from({ length: count }, (_, at) => {
      const [resource, major] = [`p${random.below(200)}`, random.below(10)];
      const outcome =
        major < 7
          ? { state: "allow" }
          : { state: "deny", rule: "version-specifier", reason: "outside the allowed range" };
      return {
        id: random.hex(32),
        repository: "r",
        resource,
        artifact: `${resource}-${major}.${at}-py3-none-any.whl`,
        action: "serve",
        evaluated_at_unix: 1.7e9 - at,
        ...outcome,
      };
    });
    const client = await new LspClient(...docket("lsp", "--stdio"), { env }).initialise({
      initializationOptions: { capacity: count },
    });
    await client.open(URI, policy(7));
    const imported = await timed(1, () =>
      client.connection.sendRequest("docket/import", { text: JSON.stringify({ decisions }) }),
    );
    // New records make the server ask the editor to fetch its lenses again.
    const loaded = await timed(1, () => client.ask("codeLens", URI));
    const hover = (line: number, character: number): Promise<number> =>
      timed(21, () => client.ask("hover", URI, { position: { line, character } }));
    const hovers = `${ms(await hover(5, 3))}, ${ms(await hover(4, 20))}`;
    const whatIf = async (attempt: number): Promise<void> => {
      await client.change(URI, policy(1 + (attempt % 5)));
      if (!JSON.stringify(await client.ask("codeLens", URI)).includes("would deny"))
        throw new Error("There was no prediction.");
    };
    const [first, later] = [await timed(1, whatIf), await timed(21, whatIf)];
    const input = `${count} records`;
    row("Hover on a rule, on a name (LSP)", input, hovers);
    row("Lenses after new records, which loads them", input, ms(loaded));
    row("Edit to what-if: usual, first after new records", input, `${ms(later)}, ${ms(first)}`);
    row(
      "A history page; the import",
      input,
      `${ms(await timed(11, () => client.connection.sendRequest("docket/history", { repository: "r", state: "deny" })))}; ${ms(imported)}, ${peakOf(client.child.pid).toFixed(0)} MB`,
    );
    client.stop();
  }
}
