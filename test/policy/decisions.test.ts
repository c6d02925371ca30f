import { readdirSync } from "node:fs";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { decisionsAt } from "../../core/decisions/client";
import { DecisionLog } from "../../core/decisions/log";
import { importedDecisions } from "../../core/decisions/record";
import { logName } from "../../language-server/decisions";
import { LspClient } from "../../scripts/tools/lsp-client";
import { startRecorded } from "../support/decisions";
import { scratch } from "../support/files";

const raw = (id, more) => ({
  id: String(id),
  repository: "r",
  resource: "p",
  action: "serve",
  state: "deny",
  evaluated_at_unix: id,
  input_generation: { repository: 1, catalog: 0, policy: 1 },
  fresh: true,
  ...more,
});
/** The language server polls every five seconds, and a slow machine may need several rounds. */
const PATIENT = { timeout: 30_000 };
const page = (...decisions) => JSON.stringify({ decisions, next_cursor: null });

describe("the log", () => {
  test("both spellings are read, values are bounded, and nothing else is kept", () => {
    const [record] = importedDecisions(
      page(
        raw(1, {
          resource: undefined,
          project: "old",
          version: "1",
          filename: "é".repeat(300),
          reason: "€".repeat(900),
          authorization: "x",
        }),
      ),
    );
    expect(record).toMatchObject({ resource: "old", group: "1", artifact: "é".repeat(256), reason: "€".repeat(682) });
    expect(record).not.toHaveProperty("authorization");
  });

  test("saved curl output may hold headers and several pages, and anything else is named", () => {
    expect(
      importedDecisions(
        `\uFEFFHTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n${page(raw(3))}${page(raw(2))}\r\n${page(raw(1))}`,
      ),
    ).toHaveLength(3);
    expect(() => importedDecisions("<html>")).toThrow("not JSON");
    expect(() => importedDecisions(page(raw(1), raw(2, { state: "maybe" })))).toThrow(
      'Record 2 is not a policy decision: it has no valid "state"',
    );
  });

  test("the oldest go first, a flood of allows pushes out no denial, and a saved log opens whole", async () => {
    const file = `${scratch()}/log`;
    const log = await DecisionLog.open(file, 3);
    log.add(importedDecisions(page(...[5, 4, 3, 2, 1].map((id) => raw(id, { resource: `p${id}` })))));
    log.add(importedDecisions(page(...Array.from({ length: 50 }, (_, at) => raw(100 - at, { state: "allow" })))));
    log.save();
    const reopened = await DecisionLog.open(file, 3);
    expect([reopened.all("r").map(({ id }) => id), reopened.last({ resource: "p1" })]).toEqual([
      ["100", "99", "98", "5", "4", "3"],
      undefined,
    ]);
  });

  test("a record is confirmed fresh only by a check, and a newer counter stales it", async () => {
    const log = await DecisionLog.open();
    const [newer, older] = importedDecisions(
      page(raw(2, { input_generation: { repository: 1, catalog: 1, policy: 1 } }), raw(1)),
    );
    log.add([older]);
    expect(log.last({}).fresh_confirmed_at_unix).toBe(null);
    log.confirm(older, 50);
    expect(log.last({})).toMatchObject({ fresh: true, fresh_confirmed_at_unix: 50 });
    log.confirm(newer, 60);
    expect([log.last({}).fresh, log.movedCounters(older)]).toEqual([false, ["catalog"]]);
  });
});

describe("a request that arrives while the language server is opening its log", () => {
  async function start(initializationOptions) {
    const client = new LspClient(process.execPath, ["dist/cli.js", "lsp", "--stdio"]);
    onTestFinished(() => client.stop());
    client.connection.onRequest("docket/fetch", () => ({ decisions: [], next_cursor: null }));
    await client.initialise({ initializationOptions: { docket: true, ...initializationOptions } });
    return (method, parameters) => client.connection.sendRequest(method, parameters);
  }

  test("for the history gets the saved records", async () => {
    const storage = scratch();
    await (await start({ storage }))("docket/import", { text: page(raw(1)) });
    expect((await (await start({ storage }))("docket/history", {})).rows).toHaveLength(1);
  });

  test("to import a file adds to the connected server's log", async () => {
    const [storage, source] = [scratch(), { origin: "https://peryx.invalid", routes: ["r"], anyRoute: false }];
    await (await start({ storage, source }))("docket/import", { text: page(raw(1)) });
    expect(readdirSync(storage)).toEqual([logName(source)]);
  });
});

describe("against a real Peryx", async () => {
  const shared = await startRecorded();
  afterAll(shared.stop);

  test.each([
    ["wrong", { repository: "team/mirror" }, "did not accept the token"],
    ["example", { repository: "mirror" }, "by its route, not its name"],
    ["read-example", { repository: "team/mirror" }, 'needs the action "write"'],
    ["example", { repository: "team/mirror", cursor: "x" }, "did not understand the query"],
  ])("a refusal is explained (%s, %j)", async (secret, query, words) => {
    await expect(decisionsAt(shared.peryx.url, { user: "__token__", secret })(query)).rejects.toThrow(words);
  });

  test("the server alone shows records, counts and what an edit would do, and keeps them through an outage", async () => {
    const { peryx, text, stop } = await startRecorded();
    onTestFinished(stop);
    const client = await new LspClient(process.execPath, ["dist/cli.js", "lsp", "--stdio"], {
      env: { PERYX_URL: peryx.url, PERYX_TOKEN: "example" },
    }).initialise();
    onTestFinished(() => client.stop());
    const uri = "file:///peryx.toml";
    await client.open(uri, text);
    const hover = async (word, file = uri, source = text) => {
      const before = source.slice(0, source.indexOf(word)).split("\n");
      return (
        await client.ask("hover", file, { position: { line: before.length - 1, character: before.at(-1).length + 1 } })
      )?.contents.value.replaceAll("\\", "");
    };
    await expect
      .poll(() => hover("Bad_Pkg"), PATIENT)
      .toMatch(/\*\*Denied\*\* when serving[\s\S]*project-block-list.*is blocked[\s\S]*(Fresh as of|Stale)/);
    expect(await hover("min_release")).toMatch(
      /Held back[\s\S]*demo-1.1.tar.gz[\s\S]*Next eligible .*\(in [45] days\)/,
    );
    expect(await hover("unseen")).toMatch(/^\*\*No retained record/);
    const hints = await client.ask("inlayHint", uri, {
      range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
    });
    expect(hints.map(({ label }) => label)).toEqual([
      "7 days",
      "2 denied",
      expect.stringMatching(/^\d{3} denied$/),
      "· 1 held back",
    ]);

    for (const [file, source] of [
      ["requirements-dev.txt", "-r other.txt\r\nDemo[x]>=1  # why\r\n"],
      ["pyproject.toml", '[project]\ndependencies = [\n"Demo>=1",\n]\n'],
    ]) {
      await client.open(`file:///${file}`, source);
      await expect
        .poll(() => hover("Demo", `file:///${file}`, source), PATIENT)
        .toMatch(/Last recorded[\s\S]*demo-3.0.tar.gz/);
    }

    const predicted = async (from, to) => {
      await client.change(uri, text.replace(from, to));
      return (await client.ask("codeLens", uri))
        .map(({ command }) => command.title)
        .find((title) => title.startsWith("Predicted"));
    };
    await expect
      .poll(() => predicted('"Bad_Pkg", "unseen"', '"big"'), PATIENT)
      .toBe("Predicted: this edit would deny 2 requests that were allowed, and allow 1");
    expect(await predicted("604800", "60")).toBe(
      "Predicted: this edit would deny 0 requests that were allowed, and allow 1 (1 unknown)",
    );
    expect(await predicted("[index.policy]", "[index.policy]\nmax_file_size_bytes = 5")).toMatch(
      /deny 0 .* allow 0 \(\d unknown\)/,
    );
    expect(await predicted("[index.policy]", "[index.policy] # a comment")).toBe(undefined);

    await client.change(uri, text);
    await peryx.stop();
    await expect
      .poll(() => hover("Bad_Pkg"), PATIENT)
      .toMatch(/Denied[\s\S]*could not be reached.*These records are from/);
  });
});
