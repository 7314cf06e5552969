import { defineConfig } from "tsdown";
import { hashSources, markBuilt } from "./scripts/lib/build.mjs";

const sources = hashSources();

// One build inlines the private workspaces. Chunks stay flat in dist/, where the client expects to find daemon.js.
export default defineConfig({
  entry: {
    cli: "apps/cli/src/main.ts",
    daemon: "apps/daemon/src/main.ts",
    client: "packages/client/src/index.ts",
  },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: { eager: true },
  deps: { onlyBundle: [] },
  hooks: { "build:done": () => markBuilt(sources) },
});
