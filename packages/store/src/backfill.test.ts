import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "../../../test/support/files.ts";
import { Store } from "./store.ts";

const MB = 1024 * 1024;

test("the log is copied back beside the commits, and so starts over", async () => {
  const path = join(tempDir(), "store.db");
  const store = new Store(path);
  onTestFinished(() => store.close());
  const hashes = [];
  for (let round = 1; round <= 3; round++) {
    const before = statSync(path).size;
    for (let row = 0; row < 30; row++) hashes.push(store.transaction(() => store.objects.put(randomBytes(100_000))));
    expect(statSync(path).size).toBe(before);
    await vi.waitUntil(() => statSync(path).size > round * 3_000_000, { timeout: 20_000 });
    await store.backfill.run();
  }
  expect(statSync(`${path}-wal`).size).toBeLessThan(5 * MB);
  expect(hashes.every((hash) => store.objects.isIntact(hash))).toBe(true);
  expect(store.check()).toEqual([]);
});

test("a log that bulk work has grown is cut back, and loses nothing", () => {
  const path = join(tempDir(), "store.db");
  const store = new Store(path);
  onTestFinished(() => store.close());
  const hash = store.transaction(() => store.objects.put(randomBytes(6 * MB)));
  expect(statSync(`${path}-wal`).size).toBeGreaterThan(6 * MB);
  store.backfill.trim();
  expect(statSync(`${path}-wal`).size).toBe(2 * MB);
  expect(store.objects.isIntact(hash)).toBe(true);
});
