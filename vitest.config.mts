import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], more: object = {}) => ({
  test: {
    name,
    include,
    setupFiles: ["test/support/scratch-home.ts"],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: ["test/support/global.ts"],
    projects: [
      project("core", ["test/{core,cli,policy}/**/*.test.ts"]),
      project("hub-sqlite", ["test/hub/*.test.ts"]),
      project("hub-postgres", ["test/hub/*.test.ts"], { env: { TEST_DATABASE: "postgres" } }),
      // One editor at a time, after the rest: each takes a core to itself.
      project("editor", ["test/editor/*.test.ts"], {
        fileParallelism: false,
        sequence: { groupOrder: 1 },
        testTimeout: 300_000,
        expect: { poll: { timeout: 30_000, interval: 200 } },
      }),
      project("shared", ["test/shared/*.test.ts"]),
    ],
  },
});
