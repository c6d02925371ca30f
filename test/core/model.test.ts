import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Random } from "../../bench/random";
import { DECK, MOVES } from "../support/model/moves";
import { makeStage, World } from "../support/model/world";

vi.mock("node:fs/promises", async () => (await import("../support/model/direct-fs")).directFs);

const SEQUENCES = Number(process.env.SEQUENCES ?? 1000);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const STEPS = 16;
const MOST_FAILURES = 5;

/** The log is flushed at every entry, which costs nothing in memory. */
function useMemoryForScratch() {
  if (!existsSync("/dev/shm")) return;
  const folder = mkdtempSync(join("/dev/shm", "docket-test-"));
  process.env.TEST_SCRATCH = folder;
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
}

async function play(stage, seed) {
  const world = await World.start(stage);
  const random = new Random(seed);
  const { faults } = world.oracle;
  const script = random.chance(0.2) ? ["flip", "report", "ask"] : ["report", "ask"];
  const played = [];
  world.random = random;
  try {
    while (played.length < STEPS && faults.length === 0) {
      const name = script.shift() ?? random.pick(DECK);
      world.team.skew += 1000;
      world.laptop = world.laptops[Number(random.chance(0.2))];
      world.window = random.pick(world.laptop.windows);
      if ((await MOVES[name](world)) === false) continue;
      played.push(`${name} on laptop ${world.laptops.indexOf(world.laptop)}`);
      await world.judge(world.laptop, world.window);
    }
    if (faults.length === 0) await world.settle();
  } catch (error) {
    faults.push(error.stack);
  }
  world.end();
  return faults.slice(0, 1).map((fault) => `${fault} (FIRST_SEED=${seed} SEQUENCES=1: ${played.join(", ")})`);
}

test(
  `in ${SEQUENCES} random sequences, only what is ticked leaves, closed stays closed, and the page claims no more than the hub`,
  async () => {
    useMemoryForScratch();
    const stage = await makeStage();
    const failures = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEQUENCES && failures.length < MOST_FAILURES; seed++)
      failures.push(...(await play(stage, seed)));
    expect(failures.join("\n")).toBe("");
    if (SEQUENCES >= 1000)
      expect([...stage.reached].sort().join(" ")).toBe(
        "auto-grant denied denying expired granted lapsed overdue read restore returned revoked revoking sending waiting withdrawn",
      );
  },
  60_000 + SEQUENCES * 1000,
);
