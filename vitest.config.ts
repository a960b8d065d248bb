import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/support/global-setup.ts",
    // Loading the source again for each file would take longer than the tests do. No test mocks a module.
    isolate: false,
    unstubEnvs: true,
    // Google's and Amazon's libraries would otherwise ask a cloud's metadata address for credentials.
    env: { METADATA_SERVER_DETECTION: "none", AWS_EC2_METADATA_DISABLED: "true" },
    restoreMocks: true,
    // One more than the smallest machine has cores, since many tests wait on leases and timers.
    maxWorkers: 3,
    testTimeout: 150_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
