import { fileURLToPath } from "node:url";
import { loadCached } from "./code-cache.ts";
import type * as daemon from "./main.ts";

// This becomes dist/daemon.js. Beside it lies main.ts, built into one file with the libraries that a start needs.
const { exports, saveCode } = loadCached(fileURLToPath(new URL("./daemon-main.cjs", import.meta.url)));
await (exports as typeof daemon).main(saveCode);
