// Preloaded into a daemon. It answers its parent's every message with the bytes that survive a collection.
// As `memory-preload.mjs?<bytes>`, it also leaks that many for each request.
import { subscribe } from "node:diagnostics_channel";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

process.on("message", () => {
  // Not at the start, where a flag would void the daemon's cached code.
  setFlagsFromString("--expose-gc");
  runInNewContext("gc(); gc();");
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  process.send(heapUsed + arrayBuffers);
});

const bytes = Number(new URL(import.meta.url).search.slice(1));
const kept = [];
if (bytes > 0) subscribe("http.server.request.start", () => kept.push(Buffer.alloc(bytes, 1)));
