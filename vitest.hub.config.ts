import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/hub/real/**/*.test.ts"],
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
