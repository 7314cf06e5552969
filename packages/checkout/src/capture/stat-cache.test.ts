import type { Stats } from "node:fs";
import { expect, test } from "vitest";
import { openStore } from "../../../../test/support/store.ts";
import { StatCache } from "./stat-cache.ts";

const HASH = "a".repeat(64);
const STATS = { size: 1, mtimeMs: 5000.5, ctimeMs: 5000.5, ino: 7, mode: 0o100644 } as Stats;

test("a saved stat is trusted only while all five of its fields are the same", () => {
  const store = openStore();
  const first = new StatCache(store, "folder");
  first.set("d/a", STATS, HASH, 6000);
  first.save();
  const cache = new StatCache(store, "folder");
  expect(cache.get("d/a", STATS)).toEqual({ type: "file", hash: HASH, size: 1, mode: 0o644 });
  for (const field of Object.keys(STATS)) expect(cache.get("d/a", { ...STATS, [field]: 2 }), field).toBeUndefined();
});

test.each([
  ["in the tick of its reading", STATS, 5001],
  ["within two seconds of it, where times are coarse", { ...STATS, mtimeMs: 5000, ctimeMs: 5000 }, 6900],
  ["in the future", { ...STATS, mtimeMs: 9000.5 }, 6000],
])("a file that was written %s is not trusted", (_, stats, readAt) => {
  const cache = new StatCache(openStore(), "folder");
  cache.set("a", stats as Stats, HASH, readAt);
  expect(cache.get("a", stats as Stats)).toBeUndefined();
});
