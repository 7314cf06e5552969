import { lstatSync, type Stats } from "node:fs";
import { rm } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import type { Folder } from "@respool/checkout";
import { diffTrees, foldersOf } from "@respool/model";
import { type Store, Work } from "@respool/store";
import type { Engine } from "../engine.ts";

/** Clears away worktrees that a crash left half written, and mends those whose files had not reached the disk. */
export async function recoverWorktrees({ store, folders, flushes }: Engine): Promise<void> {
  // One that fails must not stop the daemon, and is tried again at the next start.
  for (const dir of store.worktrees.staged()) {
    await rm(dir, { recursive: true, force: true })
      .then(() => store.transaction(() => store.worktrees.setStaged(dir, false), false))
      .catch(() => {});
  }
  const booted = Date.now() - uptime() * 1000;
  for (const { folder, unflushedSince: made } of store.worktrees.all()) {
    const dir = store.folders.find(folder)?.dir;
    if (made === null || dir === undefined) continue;
    if (made < booted) await folders.use(dir, (open) => mend(store, open, made)).catch(() => {});
    flushes.schedule();
  }
}

/** Writes again each entry that is missing, or that differs although nobody has touched it since it was `made`. */
async function mend({ trees }: Store, folder: Folder, made: number): Promise<void> {
  const work = new Work();
  const disk = await folder.observe(work);
  const lost = diffTrees(trees, disk, folder.tree).filter(
    ({ path, after }) => after !== null && isLost(folder.dir, path, made),
  );
  const nothing = (): void => {};
  await folder.move(work, await folder.plan(work, disk, lost, true), nothing, nothing);
}

/** An old mtime proves nothing, since `mv`, `cp -p` and `tar` bring one along. It counts only where there is nothing to lose. */
function isLost(root: string, path: string, made: number): boolean {
  const statsOf = (inner: string): Stats | undefined => lstatSync(join(root, inner), { throwIfNoEntry: false });
  const outermostFirst = [...foldersOf(path)].sort();
  if (outermostFirst.some((above) => statsOf(above)?.isDirectory() === false)) return false;
  const stats = statsOf(path);
  if (!stats) return true;
  return !stats.isDirectory() && (stats.ctimeMs <= made || (stats.size === 0 && stats.mtimeMs <= made));
}
