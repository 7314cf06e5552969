import type { Stats } from "node:fs";
import { EMPTY_TREE } from "@respool/model";
import type { Store } from "@respool/store";
import { expect, test } from "vitest";
import { openStore } from "../../../../test/support/store.ts";
import { Seals } from "./seals.ts";
import { StatCache } from "./stat-cache.ts";

const HASH = "a".repeat(64);
const STATS = { size: 1, mtimeMs: 5000.5, ctimeMs: 5000.5, ino: 7, mode: 0o100644 } as Stats;

const openCache = (store: Store) =>
  new StatCache(store, "folder", new Seals(store, { id: "folder", dir: "", tree: EMPTY_TREE }));

test("a saved stat is trusted only while all five of its fields are the same, and only for its own content", () => {
  const store = openStore();
  const first = openCache(store);
  first.set("d/a", STATS, HASH, 6000);
  first.save();
  const cache = openCache(store);
  expect(cache.holds("d/a", STATS, HASH)).toBe(true);
  expect(cache.holds("d/a", STATS, `${"a".repeat(63)}b`)).toBe(false);
  for (const field of Object.keys(STATS)) expect(cache.holds("d/a", { ...STATS, [field]: 2 }, HASH), field).toBe(false);
});

test("a save keeps the stats that an earlier one saved beside it, but for those deleted", () => {
  const store = openStore();
  const [first, second] = [openCache(store), openCache(store)];
  for (const path of ["d/a", "d/b"]) first.set(path, STATS, HASH, 6000);
  first.save();
  second.set("d/c", STATS, HASH, 6000);
  second.delete("d/a");
  second.save();
  expect(["d/a", "d/b", "d/c"].filter((path) => openCache(store).holds(path, STATS, HASH))).toEqual(["d/b", "d/c"]);
});

test.each([
  ["in the tick of its reading", STATS, 5001],
  ["within two seconds of it, where times are coarse", { ...STATS, mtimeMs: 5000, ctimeMs: 5000 }, 6900],
  ["in the future", { ...STATS, mtimeMs: 9000.5 }, 6000],
])("a file that was written %s is not trusted", (_, stats, readAt) => {
  const cache = openCache(openStore());
  cache.set("a", stats as Stats, HASH, readAt);
  expect(cache.holds("a", stats as Stats, HASH)).toBe(false);
});
