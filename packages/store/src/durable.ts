import { closeSync, fsyncSync, openSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { systemCode } from "@respool/model";
import { failureOf } from "./database-failures.ts";

/** Windows cannot sync a folder, and its file systems journal names. It syncs a file only if that is open for writing. */
const IS_WINDOWS = process.platform === "win32";
/** A folder that cannot be opened, or whose file system has no such sync, is not ours to sync. */
const UNSYNCABLE = new Set(["EACCES", "EPERM", "EINVAL", "ENOTSUP", "EROFS"]);

/** Makes a file's bytes, or the names in a folder, durable. */
export function syncPath(path: string): void {
  if (IS_WINDOWS && statSync(path).isDirectory()) return;
  const fd = openSync(path, IS_WINDOWS ? "r+" : "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Makes the names in a folder durable, without holding up the thread. */
export async function syncFolder(dir: string): Promise<void> {
  if (IS_WINDOWS) return;
  const folder = await open(dir, "r");
  await folder.sync().finally(() => folder.close());
}

/** Makes the name `path` durable, with those of the folders above it. */
export function syncName(path: string): void {
  if (IS_WINDOWS) return;
  for (let inner = resolve(path); inner !== dirname(inner); inner = dirname(inner)) {
    try {
      syncPath(dirname(inner));
    } catch (error) {
      if (!UNSYNCABLE.has(systemCode(error) ?? "")) throw error;
    }
  }
}

/**
 * Makes durable what a store is about to be opened on. A process that was killed in a commit leaves it cached, where
 * SQLite reads it as committed, though a power cut could still take it back. A new store may be in a new folder.
 */
export function settleStore(path: string): void {
  const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  try {
    const hasLog = sizeOf(`${path}-wal`) > 0;
    if (hasLog) syncPath(`${path}-wal`);
    if (hasLog || sizeOf(path) === 0) syncName(path);
  } catch (cause) {
    throw failureOf(path, cause);
  }
}
