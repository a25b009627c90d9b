import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { SHORT_LIVED } from "./test/support/short-lived.ts";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // The default keeps one core free, but many tests wait for a time limit or a takeover.
    maxWorkers: availableParallelism() + 2,
    execArgv: SHORT_LIVED,
    testTimeout: 60_000,
    // A hook that launches Landfall may first have to build it.
    hookTimeout: 300_000,
  },
});
