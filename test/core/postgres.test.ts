import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { startHubProcess } from "../../scripts/tools/processes";
import { Visitor } from "../../scripts/tools/visitor";
import { Team } from "../support/team";

test("the hub outlives PostgreSQL dropping connections that are in use", async () => {
  vi.stubEnv("TEST_DATABASE", "postgres");
  const team = await Team.start();
  const hub = await startHubProcess(team.data, { ...process.env, ...team.env, PGAPPNAME: "dropped" });
  const server = new pg.Client(team.env.DATABASE_URL);
  await server.connect();
  onTestFinished(() => Promise.all([server.end(), hub.stop()]));
  const owner = Object.assign(new Visitor(hub.url), { cookie: team.owner.cookie });
  for (let round = 0; round < 5; round++) {
    const requests = Array.from({ length: 40 }, () =>
      owner.request("/cases", { repo: "example.com/a", severity: "low", commit: "abcdef1" }),
    );
    await Promise.race(requests);
    await server.query("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'dropped'");
    await Promise.all(requests);
  }
  await expect.poll(async () => (await fetch(`${hub.url}/healthz`)).status).toBe(200);
});
