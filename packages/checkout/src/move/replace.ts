import { close, openSync, renameSync } from "node:fs";
import { READ_FLAGS } from "../capture/read-entry.ts";

const MAX_HELD = 64;
let held = 0;

/**
 * Renames `staged` over the file `target`. Freeing the old file's blocks can take as long as a sync, and falls to
 * whoever lets go of it last. So where the system allows, it is held open, and closed later on another thread.
 */
export function replaceFile(staged: string, target: string): void {
  const fd = process.platform === "linux" && held < MAX_HELD ? tryToOpen(target) : undefined;
  try {
    renameSync(staged, target);
  } finally {
    if (fd !== undefined) {
      held++;
      setImmediate(close, fd, () => held--);
    }
  }
}

function tryToOpen(file: string): number | undefined {
  try {
    return openSync(file, READ_FLAGS);
  } catch {
    return undefined;
  }
}
