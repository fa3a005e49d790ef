import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: process.env.E2E_HOSTS === "more" ? ["e2e/relay.e2e.ts", "e2e/more/*.e2e.ts"] : ["e2e/*.e2e.ts"],
    // A client takes seconds to start, and many times that on a busy machine.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 400 } },
    // A hook gives up at its deadline, so the tests must not compete with it for the processor.
    fileParallelism: false,
    reporters: "verbose",
  },
});
