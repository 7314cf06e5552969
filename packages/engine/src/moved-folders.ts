import { dirname } from "node:path";
import { identityAt } from "@respool/checkout";
import type { FolderRow } from "@respool/store";
import type { Engine } from "./engine.ts";
import { realPath } from "./host-paths.ts";

/** The folder at or above `path` that is recorded under another name, with the name that it has now. */
export function movedTo({ store }: Engine, path: string): { folder: FolderRow; dir: string } | undefined {
  for (let dir = realPath(path); ; dir = dirname(dir)) {
    const identity = identityAt(dir);
    // With no birth time, a new folder may merely have been given the inode of one that was deleted.
    const folder = identity && !identity.endsWith(" 0") && store.folders.withRoot(identity);
    if (folder) return folder.dir === dir ? undefined : { folder, dir };
    if (dirname(dir) === dir) return undefined;
  }
}
