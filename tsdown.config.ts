import { defineConfig, type UserConfig } from "tsdown";
import { hashSources, markBuilt } from "./scripts/lib/build.mjs";
import { bundledLicences } from "./scripts/lib/licences.mjs";

const sources = hashSources();
let built = 0;

const common: UserConfig = {
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  deps: { onlyBundle: [] },
  hooks: { "build:done": () => void (++built === builds.length && markBuilt(sources)) },
};

/** Loading libraries file by file would be most of a start, and Node starts CommonJS sooner. */
function quickStarting(name: string, entry: string, neverBundle: string[]): UserConfig {
  return {
    ...common,
    entry: { [name]: entry },
    format: "cjs",
    dts: false,
    deps: { neverBundle, alwaysBundle: (id) => !neverBundle.includes(id), onlyBundle: false },
    // All that a start needs goes in the entry's own file. It has no `import()`, which cached code cannot run.
    inputOptions: { preserveEntrySignatures: "allow-extension" },
    outputOptions: { dynamicImportInCjs: false, strict: true, comments: false },
    plugins: [bundledLicences(`${name}-licences.txt`)],
  };
}

// The builds inline the private workspaces. Chunks stay flat in dist/, where the client expects to find daemon.js.
const builds: UserConfig[] = [
  {
    ...common,
    entry: {
      daemon: "apps/daemon/src/start.ts",
      "automerge-worker": "packages/sync/src/automerge-worker.ts",
      "backfill-worker": "packages/store/src/backfill-worker.ts",
      "repack-worker": "packages/store/src/gc/repack-worker.ts",
      salvage: "apps/daemon/src/salvage.ts",
      hub: "apps/hub/src/main.ts",
      mcp: "apps/mcp/src/main.ts",
      opencode: "packages/agents/src/opencode/plugin.ts",
      client: "packages/client/src/index.ts",
    },
    dts: { eager: true },
  },
  quickStarting("cli", "apps/cli/src/main.ts", ["jsonc-parser", "smol-toml"]),
  quickStarting("daemon-main", "apps/daemon/src/main.ts", [
    "@photostructure/sqlite",
    // Only `/openapi.json` loads this one, and Fastify never loads the rest here.
    "@fastify/swagger",
    "@fastify/ajv-compiler",
    "@fastify/fast-json-stringify-compiler",
    "light-my-request",
  ]),
  quickStarting("secret-rules", "packages/engine/src/secrets/library-rules.ts", []),
  // An agent waits for this twice for every tool, and Node starts CommonJS sooner.
  {
    ...common,
    entry: { hook: "packages/agents/src/hook/main.ts" },
    format: "cjs",
    dts: false,
    treeshake: { moduleSideEffects: false },
  },
  // A capture waits for this thread to start, so it is one file with nothing to spare.
  {
    ...common,
    entry: { "read-worker": "packages/checkout/src/capture/read-worker.ts" },
    dts: false,
    treeshake: { moduleSideEffects: false },
  },
  // Its types are Pi's, which is no dependency, so it has no declarations.
  { ...common, entry: { pi: "apps/pi/src/main.ts" }, dts: false },
  // The timeline, with all its libraries, so that it works offline.
  {
    ...common,
    entry: "apps/web/src/main.tsx",
    tsconfig: "apps/web/tsconfig.json",
    outDir: "dist/web",
    platform: "browser",
    target: ["chrome123", "firefox121", "safari17.5"],
    dts: false,
    minify: true,
    define: { "process.env.NODE_ENV": '"production"' },
    deps: { alwaysBundle: () => true, onlyBundle: false },
    copy: "apps/web/public/*",
    plugins: [bundledLicences("licences.txt")],
  },
];

export default defineConfig(builds);
