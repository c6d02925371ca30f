import { expect, test } from "vitest";
import { scratchEnv } from "../../scripts/tools/processes";
import { makeSample } from "../../scripts/tools/sample";
import { docket, jsonl, scratch, write } from "../support/files";

const { session, secrets } = makeSample(scratch());

test("preview prints the payload, with warnings on standard error", () => {
  const { status, stdout, stderr } = docket(["preview", session, "--exclude", "1,2", "--json"]);
  const { items, redactions } = JSON.parse(stdout);
  expect([status, stderr]).toEqual([0, "warning: cycle 6 repeats text from cycle 2\n"]);
  expect(items.slice(0, 2)).toMatchObject([
    { kind: "gap", count: 2 },
    { kind: "cycle", prompt: expect.stringContaining("[REDACTED:api-token-1]") },
  ]);
  expect(redactions).toEqual({ password: 2, "api-token": 1 });
});

test("scrub writes text to standard output and counts to standard error", () => {
  expect(docket(["scrub"], { input: `é ${secrets[0]}\r\n` })).toEqual({
    status: 0,
    stdout: "é [REDACTED:api-token-1]\r\n",
    stderr: "Removed: 1 API token\n",
  });
});

test("scrub removes the secrets of the .env file where it runs", () => {
  const cwd = scratch();
  write(`${cwd}/.env`, "DB_PASSWORD=otter1984\nREGION=west1984\n");
  expect(docket(["scrub"], { input: "otter1984 west1984", cwd }).stdout).toBe("[REDACTED:secret-1] west1984");
});

test("scrub writes nothing for text that it cannot read", () => {
  expect(docket(["scrub"], { input: Buffer.from(`\uFEFF${secrets[0]}`, "utf16le") })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("not UTF-8"),
  });
});

test.each([
  [["preview"], 2, "missing required argument"],
  [["preview", session, "--exclude", "0"], 2, "cycle numbers from 1"],
  [["preview", session, "--exclude", "7"], 2, "has 6 cycles"],
  [["preview", "nowhere.jsonl"], 1, "no such file"],
  [["preview", write(`${scratch()}/notes.txt`, "hello")], 1, "not a session of any agent"],
  [["grant"], 2, "unknown command"],
])("%j exits with %i and says why", (args, status, message) => {
  expect(docket(args)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
});

test("an error that quotes a file passes none of its control characters to the terminal", () => {
  const file = write(`${scratch()}/r.jsonl`, jsonl([{ type: "session_meta", payload: { cli_version: "9\x1b[2J" } }]));
  expect(docket(["preview", file]).stderr).toContain("Codex (9\ufffd[2J)");
});

test("doctor looks for an extra folder where the index does", () => {
  const home = scratch();
  const doctor = () =>
    docket(["doctor"], { cwd: home, env: { ...scratchEnv(home), DOCKET_SESSION_FOLDERS: "~/extra" } });
  expect(doctor()).toMatchObject({ status: 1, stdout: expect.stringContaining("extra, which does not exist") });
  write(`${home}/extra/notes.txt`, "");
  expect(doctor()).toMatchObject({ status: 0, stdout: expect.stringContaining("No problem was found.") });
});
