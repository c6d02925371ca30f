import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../../scripts/tools/postgres";

export default async function setup() {
  process.env.TEST_SCRATCH = realpathSync(mkdtempSync(join(tmpdir(), "docket-test-")));
  const postgres = await startPostgres();
  process.env.TEST_POSTGRES = postgres.url;
  return async () => {
    await postgres.stop();
    rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true, maxRetries: 3 });
  };
}
