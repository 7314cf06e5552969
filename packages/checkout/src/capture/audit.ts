import { readdirSync } from "node:fs";
import { join } from "node:path";
import { childPath, type Hash } from "@respool/model";
import type { Work } from "@respool/store";
import { isAbsence, isDenial } from "../disk.ts";
import { type Listing, listFiles } from "./listing.ts";
import { modeOf } from "./read-entry.ts";
import type { ScanParts } from "./scan.ts";
import { sealOf } from "./seals.ts";

/**
 * Marks files that changed without an event, as they do through `mmap` or a hard link from outside, and seals folders
 * that captures have changed. It reads no file, and takes `checkout.tree` afresh, so it can run while captures go on.
 */
export async function audit(parts: ScanParts, checkout: { tree: Hash }, work: Work): Promise<void> {
  for (const folder of parts.survey.paths()) {
    const dir = join(parts.root, folder);
    try {
      const listing = await listFiles(dir, readdirSync(dir), work);
      await parts.seals.catchUpGently(work);
      if (parts.seals.check(folder, listing)?.size !== 0) compare(parts, checkout.tree, folder, listing);
    } catch (error) {
      if (!isAbsence(error) && !isDenial(error)) throw error;
    }
    await work.advance();
  }
}

function compare({ trees, watcher, stats, seals }: ScanParts, tree: Hash, folder: string, listing: Listing): void {
  const found = folder === "" ? { type: "tree" as const, hash: tree } : trees.find(tree, folder);
  if (found?.type !== "tree") return;
  const files = new Map(listing.names.map((name, index) => [name, listing.files[index]]));
  const held = new Set<string>();
  let isWhole = true;
  for (const [name, child] of trees.children(found.hash)) {
    const [path, now] = [childPath(folder, name), files.get(name)];
    isWhole &&= files.has(name);
    if (child.type !== "file") continue;
    if (now && modeOf(now) === child.mode && stats.holds(path, now, child.hash)) held.add(name);
    else watcher.mark(path);
  }
  if (isWhole) seals.add(tree, [[folder, sealOf(folder, listing, (name) => held.has(name))]]);
}
