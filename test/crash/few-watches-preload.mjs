// Preloaded into the daemon, as `few-watches-preload.mjs?<count>`, it lets only that many folders be watched at once.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { watch } = fs;
let left = Number(new URL(import.meta.url).search.slice(1));
fs.watch = (...args) => {
  if (left === 0) throw Object.assign(new Error("ENOSPC: no file watchers left, watch"), { code: "ENOSPC" });
  const watcher = watch(...args).once("close", () => left++);
  left--;
  return watcher;
};
syncBuiltinESMExports();
