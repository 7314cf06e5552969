import { lstatSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { editTree, type FileEntry, hashOf } from "@respool/model";
import { Work } from "@respool/store";
import { expect, test, vi } from "vitest";
import { write } from "../../../../test/support/files.ts";
import { openFolder } from "../../../../test/support/folder.ts";
import { Seals, sealOf, sealTree } from "./seals.ts";
import { StatCache } from "./stat-cache.ts";

const FILES = { "d/a": "a", "d/b": "b", "e/c": "c" };

/** Saves the stats of `FILES` as seals. `trusted` gives the paths that a new cache knows the content of. */
async function sealed(racy?: string) {
  const { dir, store, capture } = await openFolder(FILES);
  for (const path of Object.keys(FILES)) utimesSync(join(dir, path), 1000, 1000);
  const checkout = { id: "worktree", dir, tree: await capture() };
  const stat = (path: string) => lstatSync(join(dir, path));
  const settled = new Map(Object.keys(FILES).flatMap((path) => (path === racy ? [] : [[path, stat(path)]])));
  const first = new Seals(store, checkout);
  first.add(checkout.tree, sealTree(store.trees, checkout.tree, settled));
  first.save();
  const trusted = () => {
    const cache = new StatCache(store, checkout.id, new Seals(store, checkout));
    const inTree = (path: string) => (store.trees.entry(checkout.tree, path) as FileEntry).hash;
    return Object.keys(FILES).filter((path) => cache.holds(path, stat(path), inTree(path)));
  };
  return { dir, store, checkout, stat, trusted };
}

test("a seal vouches for its files until one changes, even with the same size and mtime", async () => {
  const { dir, stat, trusted } = await sealed();
  expect(trusted()).toEqual(["d/a", "d/b", "e/c"]);
  for (const { ctimeMs } = stat("d/a"); stat("d/a").ctimeMs === ctimeMs; ) write(dir, { "d/a": "z" });
  utimesSync(join(dir, "d/a"), 1000, 1000);
  expect(trusted()).toEqual(["e/c"]);
});

test("a file that was too new to trust is left out, and the others stay sealed", async () => {
  expect((await sealed("d/a")).trusted()).toEqual(["d/b", "e/c"]);
});

test("a seal does not vouch for other content that the tree has come to name", async () => {
  const { store, checkout, trusted } = await sealed();
  const after = { type: "file" as const, hash: hashOf("z"), size: 1, mode: 0o644 };
  checkout.tree = editTree(store.trees, checkout.tree, [{ path: "d/a", after }]);
  expect(trusted()).toEqual(["d/b", "e/c"]);
});

test("seals of a tree that has been collected vouch for nothing", async () => {
  const { store, checkout, trusted } = await sealed();
  const seals = store.folders.stats(checkout.id, "/") ?? "";
  store.transaction(() => store.folders.setStats(checkout.id, "/", seals.replace(checkout.tree, hashOf("gone"))));
  expect(trusted()).toEqual([]);
});

test("catching up gives way to other work, and drops the seals that were added meanwhile too", async () => {
  const { store, checkout, stat } = await sealed();
  const [seals, old, work] = [new Seals(store, checkout), checkout.tree, new Work()];
  const listings = { d: { names: ["a", "b"], files: [stat("d/a"), stat("d/b")] }, f: { names: [], files: [] } };
  const after = { type: "file" as const, hash: hashOf("z"), size: 1, mode: 0o644 };
  checkout.tree = editTree(store.trees, old, [
    { path: "f", after },
    { path: "e/c", after },
  ]);
  const advance = vi.spyOn(work, "advance").mockImplementation(async () => {
    seals.add(old, [["f", sealOf("f", listings.f, () => true)]]);
  });
  await seals.catchUpGently(work);
  expect(advance).toHaveBeenCalled();
  expect([seals.isBehind, seals.check("d", listings.d), seals.check("f", listings.f)]).toEqual([
    false,
    new Set(),
    undefined,
  ]);
});
