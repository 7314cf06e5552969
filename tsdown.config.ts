import { defineConfig, type UserConfig } from "tsdown";
import { hashSources, markBuilt } from "./scripts/lib/build.mjs";

const sources = hashSources();
let building = 3;

const common: UserConfig = {
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  deps: { onlyBundle: [] },
  hooks: { "build:done": () => void (--building === 0 && markBuilt(sources)) },
};

// The builds inline the private workspaces. Chunks stay flat in dist/, where the client expects to find daemon.js.
export default defineConfig([
  {
    ...common,
    entry: {
      cli: "apps/cli/src/main.ts",
      daemon: "apps/daemon/src/main.ts",
      "automerge-worker": "packages/sync/src/automerge-worker.ts",
      "repack-worker": "packages/store/src/gc/repack-worker.ts",
      mcp: "apps/mcp/src/main.ts",
      opencode: "packages/agents/src/opencode/plugin.ts",
      client: "packages/client/src/index.ts",
    },
    dts: { eager: true },
  },
  // An agent waits for this twice for every tool, and Node starts CommonJS sooner.
  {
    ...common,
    entry: { hook: "packages/agents/src/hook/main.ts" },
    format: "cjs",
    dts: false,
    treeshake: { moduleSideEffects: false },
  },
  // Its types are Pi's, which is no dependency, so it has no declarations.
  { ...common, entry: { pi: "apps/pi/src/main.ts" }, dts: false },
]);
