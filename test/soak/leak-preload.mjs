// Preloaded into a daemon, as `leak-preload.mjs?<bytes>`, it keeps that many bytes for each request.
import { subscribe } from "node:diagnostics_channel";

const bytes = Number(new URL(import.meta.url).search.slice(1));
const kept = [];
subscribe("http.server.request.start", () => kept.push(Buffer.alloc(bytes, 1)));
