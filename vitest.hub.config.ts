import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/hub/real/**/*.test.ts"],
    env: { AWS_EC2_METADATA_DISABLED: "true", AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
