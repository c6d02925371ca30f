import { afterAll, expect, test } from "vitest";
import { startRecorded } from "../support/decisions";
import { ORIGIN, Team } from "../support/team";

const { peryx, stop } = await startRecorded();
afterAll(stop);

const getter =
  (send, origin, token) =>
  (query, secret = token) =>
    send(`${origin}/+policy/decisions?${query}`, {
      headers: secret ? { authorization: `Basic ${btoa(`__token__:${secret}`)}` } : {},
    });
const real = getter(fetch, peryx.url, "example");
const R = "repository=team/mirror";

async function mirror() {
  const team = await Team.start();
  await team.owner.visit("/settings/integrations/peryx", { url: peryx.url, secret: "example", routes: "/team/mirror" });
  return getter(
    team.fetch,
    ORIGIN,
    await team.owner.shownOnce("/settings/integrations/token", { name: "Author", repository: "team/mirror" }),
  );
}

async function everything(get, query) {
  const all = [];
  for (let cursor = ""; cursor !== null; ) {
    const { decisions, next_cursor } = await (await get(`${query}&limit=100${cursor && `&cursor=${cursor}`}`)).json();
    all.push(...decisions);
    cursor = next_cursor;
  }
  return all;
}

test.each([
  ["Peryx", async () => real],
  ["the hub", mirror],
])("%s keeps the contract", async (_name, open) => {
  const get = await open();
  const first = await get(R);
  expect([first.headers.get("cache-control"), (await first.json()).decisions.length]).toEqual([
    expect.stringContaining("no-store"),
    25,
  ]);
  const all = await everything(get, R);
  const times = all.map((each) => each.evaluated_at_unix);
  expect([all.length > 200, new Set(all.map(({ id }) => id)).size, times]).toEqual([
    true,
    all.length,
    times.toSorted((a, b) => b - a),
  ]);
  expect([...new Set(all.map(({ repository }) => repository))]).toEqual(["mirror"]);
  expect(await everything(get, `${R}&state=deny&rule=project-block-list&resource=bad-pkg&unknown=1`)).toMatchObject(
    Array(2).fill({ group: null, artifact: null, action: "serve", state: "deny" }),
  );
  expect(await everything(get, `${R}&from=${times.at(-1)}&to=${times[0]}`)).toHaveLength(all.length);
  for (const filter of ["state=wait", "source=u", `from=${times[0] + 1}`, "to=1"])
    expect(await everything(get, `${R}&${filter}`)).toEqual([]);
  for (const bad of [
    "limit=0",
    "limit=101",
    "limit=x",
    "state=maybe",
    "from=soon",
    "cursor=nonsense",
    `rule=${"x".repeat(513)}`,
  ]) {
    const response = await get(`${R}&${bad}`);
    expect([bad, response.status, typeof (await response.json()).error]).toEqual([bad, 400, "string"]);
  }
  for (const [query, secret] of [
    [R, ""],
    [R, "wrong"],
    [`${R}&limit=0`, ""],
    ["repository=team/other"],
    ["repository=mirror"],
    [""],
  ])
    expect((await get(query, secret)).status).toBe(401);
});

test("the hub serves Peryx's records, and differs only where it means to", async () => {
  const hub = await mirror();
  const [ours, theirs] = [await everything(hub, R), await everything(real, R)];
  const byId = (records) => records.toSorted((a, b) => a.id.localeCompare(b.id));
  // It adds when `fresh` was confirmed. Within one second, it cannot order an allow against a denial.
  expect(byId(ours)).toEqual(
    byId(theirs).map((record) => ({ ...record, fresh_confirmed_at_unix: record.fresh ? expect.any(Number) : null })),
  );
  expect((await everything(hub, `${R}&state=deny`)).map(({ id }) => id)).toEqual(
    theirs.filter(({ state }) => state === "deny").map(({ id }) => id),
  );
  // It refuses a cursor from other filters, where Peryx silently skips records.
  const crossed = async (get) =>
    (await get(`${R}&state=deny&cursor=${(await (await get(R)).json()).next_cursor}`)).status;
  expect([await crossed(real), await crossed(hub)]).toEqual([200, 400]);
  // Its 401 has a body, and it takes only its own tokens.
  expect([await (await real(R, "")).text(), (await (await hub(R, "example")).json()).error]).toEqual([
    "",
    expect.stringContaining("needs a token"),
  ]);
});
