import { join } from "node:path";
import { childPath, type Hash } from "@respool/model";
import type { Work } from "@respool/store";
import { isDenial, lstatOrNull } from "../disk.ts";
import type { ScanParts } from "./scan.ts";

/**
 * Marks files that changed without an event, as they do through `mmap` or a hard link from outside.
 * It only marks, so it can run while captures go on.
 */
export async function audit({ root, trees, survey, watcher, stats }: ScanParts, tree: Hash, work: Work): Promise<void> {
  for (const folder of survey.paths()) {
    const found = folder === "" ? { type: "tree", hash: tree } : trees.find(tree, folder);
    if (found?.type !== "tree" || !("hash" in found)) continue;
    for (const [name, child] of trees.children(found.hash)) {
      if (child.type !== "file") continue;
      const path = childPath(folder, name);
      try {
        const now = lstatOrNull(join(root, path));
        if (!now || !stats.get(path, now)) watcher.mark(path);
      } catch (error) {
        if (!isDenial(error)) throw error;
      }
      await work.advance();
    }
  }
}
