import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { Random } from "../../bench/random";
import { buildPayload } from "../../core/consent/payload";
import { prepare } from "../../core/consent/prepare";
import { DocketError } from "../../core/errors";
import { Payload } from "../../core/protocol/payload";
import { openSession } from "../../core/sessions/open";
import { Work } from "../../core/work/work";
import { gitIn, placesIn, scratch, write } from "../support/files";

// Real agents' files, from a folder beside the repository.
const SESSIONS = resolve("../shared/sessions");
const json = (...path) => JSON.parse(readFileSync(join(SESSIONS, ...path), "utf8"));
const everything = async (session) =>
  buildPayload(await prepare(session), { ticked: session.cycles.map(({ id }) => id), toolOutput: true });

describe.each(json("public", "expected.json"))("$file", ({ file, agent, cycles }) => {
  const path = join(SESSIONS, "public", file);

  test("gives its cycles", async () => {
    const session = await openSession({ file: path }, "text");
    expect([session.agent, session.cycles.length, session.damage]).toEqual([agent, cycles, []]);
    expect((await openSession({ file: path }, "edits")).cycles.map(({ id }) => id)).toEqual(
      session.cycles.map(({ id }) => id),
    );
    expect(session.cycles.some(({ steps }) => steps.length)).toBe(true);
    Payload.parse(await everything(session));
  });

  test("cut or corrupted, gives a session or a clear error", async () => {
    const [random, folder, bytes] = [new Random(cycles), scratch(), readFileSync(path)];
    for (let round = 0; round < 25; round++) {
      const at = random.below(bytes.length);
      const harmed = [
        bytes.subarray(0, at),
        Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + random.below(500))]),
        Buffer.from(bytes).fill(random.below(128), at, Math.min(bytes.length, at + 3)),
      ][round % 3];
      const outcome = await openSession({ file: write(join(folder, file), harmed) }, "text").then(
        everything,
        (error) => error,
      );
      if (outcome instanceof Error)
        expect([outcome instanceof DocketError, outcome.cause?.name]).not.toContainEqual(
          expect.stringMatching(/TypeError|RangeError/),
        );
      else Payload.parse(outcome);
    }
  });
});

describe.each(readdirSync(join(SESSIONS, "recorded")).filter((name) => name !== "README.md"))(
  "the recording of %s",
  (name) => {
    const expected = json("recorded", name, "expected.json");
    const home = scratch();
    cpSync(join(SESSIONS, "recorded", name), home, { recursive: true });
    const work = new Work(scratch());
    const only = async () => {
      const { sessions, problems } = await work.sessions(placesIn(home));
      expect([sessions.length, problems]).toEqual([1, []]);
      return sessions[0];
    };

    test("is found once, with its prompts, and its files are left as they were", async () => {
      const listing = () =>
        readdirSync(home, { recursive: true }).map((file) => `${file} ${statSync(join(home, file)).mtimeMs}`);
      const before = listing();
      const session = await openSession(await only(), "text");
      expect([session.id, session.cwd, session.cycles.map(({ prompt }) => prompt)]).toEqual([
        expected.sessionId,
        expected.cwd,
        expected.prompts,
      ]);
      expect(listing()).toEqual(before);
    });

    test("sends exactly the ticked markers, for every subset of its cycles", async () => {
      const prepared = await prepare(await openSession(await only(), "text"));
      for (let subset = 0; subset < 128; subset++) {
        const numbers = [1, 2, 3, 4, 5, 6].filter((number) => subset & (1 << (number - 1)));
        const sent = JSON.stringify(
          buildPayload(prepared, {
            ticked: numbers.map((number) => prepared.cycles[number - 1].id),
            toolOutput: subset >= 64,
          }),
        );
        const wanted = numbers.flatMap((number) => [
          `CYCLE${number}PROMPT`,
          `CYCLE${number}REPLY`,
          ...(number === expected.subagentCycle ? ["SUBAGENTPROMPT", "SUBAGENTREPLY"] : []),
        ]);
        expect(
          new Set(sent.match(/CYCLE\d(?:PROMPT|REPLY)|SUBAGENT(?:PROMPT|REPLY)|SESSIONTITLE|COMPACTSUMMARY/g)),
        ).toEqual(new Set(wanted));
      }
    });

    test("is blamed for its commit, in the cycle that made the edit, and not for the one before", async () => {
      const repo = scratch();
      gitIn(repo)("clone", "-q", "-b", "main", join(home, "repo.bundle"), ".");
      const blamed = async (commit) => (await work.locate(placesIn(home), repo, { commit })).candidates;
      expect(await blamed(expected.commit)).toMatchObject([
        {
          id: expected.sessionId,
          confidence: "high",
          cycles: [expected.editCycle],
          evidence: [expect.any(String), expect.stringContaining("made commit")],
        },
      ]);
      expect(await blamed(expected.baseCommit)).toEqual([]);
    });
  },
);
