import { join } from "node:path";
import { rereadFile, rereadFolder } from "@respool/checkout";
import { type Child, isSafePath, MemoryObjects, Trees } from "@respool/model";
import { sieveFor } from "@respool/store/repair";
import { mendingTrees } from "./derive.ts";
import type { Search } from "./search.ts";

/** The lost files that are still where points have them. */
export async function fromTheirPaths(search: Search, dir: string): Promise<void> {
  for (const [, { kind, path }] of search.lost)
    if (kind === "file" && isSafePath(path)) await offerFile(search, join(dir, path));
}

/** Lost files and chunks under any name, and the nodes of folders that have not changed. */
export function fromWholeFolder(search: Search, dir: string, maxFileSize: number): Promise<void> {
  const lacksNodes = search.has("node");
  const trees = (): Trees => (lacksNodes ? mendingTrees(search) : new Trees(new MemoryObjects()));
  return rereadFolder(dir, (file) => offerFile(search, file, maxFileSize), trees);
}

async function offerFile(search: Search, file: string, maxFileSize = Number.POSITIVE_INFINITY): Promise<Child | null> {
  const { store, work } = search;
  await work.advance();
  const entry = await rereadFile({ objects: sieveFor(search), maxFileSize, work }, file);
  // Only now is it known that all of a large file's chunks are wanted.
  if (entry?.type === "file" && search.wants(entry.hash) && !store.objects.hasIntact(entry.hash))
    await rereadFile({ objects: store.objects, maxFileSize, work }, file);
  return entry;
}
