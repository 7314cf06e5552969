import { readdirSync, type Stats, unlinkSync } from "node:fs";
import { join } from "node:path";
import { absenceOf, type Child, childPath, type Hash, hashOf, sameContent } from "@respool/model";
import type { Work } from "@respool/store";
import { type Reader, readEntry, sameStats } from "../capture/read-entry.ts";
import type { ScanParts } from "../capture/scan.ts";
import { lstatOrNull, readFailed, readUnfollowed } from "../disk.ts";
import { removeIfEmpty } from "../move/write.ts";

/** All that is in a folder, by whether deleting it loses anything. */
export interface Inventory {
  /** What the tree holds, with each folder after its contents. */
  stored: { path: string; stats: Stats }[];
  /** Ignored and skipped paths, and version control folders. A folder stands for all that is in it. */
  unstored: string[];
}

/** Compares the disk with `tree`, which a scan has just found there. `copies` are files that are kept elsewhere. */
export async function takeInventory(
  { root, trees, survey, stats: cache }: ScanParts,
  reader: Reader,
  tree: Hash,
  copies: Readonly<Record<string, Hash>>,
): Promise<Inventory> {
  const inventory: Inventory = { stored: [], unstored: [] };
  const isStored = async (path: string, stats: Stats, known: Child | undefined): Promise<boolean> => {
    if (Object.hasOwn(copies, path) && hashOf(readUnfollowed(join(root, path))) === copies[path]) return true;
    if (known?.type !== "file" && known?.type !== "symlink") return false;
    if (absenceOf(reader.objects, known)) return false;
    // Reading a file stores it again, if its stored copy is damaged.
    if (known.type === "file" && cache.holds(path, stats, known.hash) && reader.objects.isIntact(known.hash))
      return true;
    const found = await readEntry(reader, join(root, path), stats);
    return found.kind === "entry" && sameContent(known, found.entry);
  };
  const visit = async (path: string, known: Child | undefined): Promise<void> => {
    await reader.work.advance();
    const stats = lstatOrNull(join(root, path));
    const isEntered = stats?.isDirectory() && !survey.skipped.has(path) && (known || survey.folder(path));
    if (isEntered) {
      const children = known?.type === "tree" ? trees.children(known.hash) : undefined;
      for (const name of readdirSync(join(root, path))) await visit(childPath(path, name), children?.get(name));
    }
    if (stats && (isEntered || (await isStored(path, stats, known)))) inventory.stored.push({ path, stats });
    else inventory.unstored.push(path);
  };
  reader.work.begin("Checking files");
  await visit("", { type: "tree", hash: tree, count: 0, conflicts: 0 }).catch((error: unknown) => {
    throw readFailed(root, error);
  });
  return inventory;
}

/** Deletes what is stored. A file that has changed since, or cannot be deleted, stays with the folders above it. */
export async function deleteStored(root: string, { stored }: Inventory, work: Work): Promise<void> {
  for (const { path, stats } of stored) {
    const file = join(root, path);
    try {
      const now = lstatOrNull(file);
      if (stats.isDirectory()) removeIfEmpty(file);
      else if (now && sameStats(stats, now)) unlinkSync(file);
    } catch {
      // The caller sees that the folder is still there.
    }
    await work.advance();
  }
}
