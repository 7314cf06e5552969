import { closeSync, fsyncSync, openSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, RespoolError, systemCode } from "@respool/model";

/** A folder that cannot be opened, or whose file system has no such sync, is not ours to sync. */
const UNSYNCABLE = new Set(["EACCES", "EPERM", "EINVAL", "ENOTSUP", "EROFS"]);

/** Makes the name `path` durable, with those of the folders above it. Windows journals names itself. */
export function syncName(path: string): void {
  if (process.platform === "win32") return;
  for (let inner = resolve(path); inner !== dirname(inner); inner = dirname(inner)) {
    try {
      sync(dirname(inner), "r");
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
    if (hasLog) sync(`${path}-wal`, "r+");
    if (hasLog || sizeOf(path) === 0) syncName(path);
  } catch (cause) {
    const hint = "Check that the home's disk has room and is writable, then try again.";
    throw new RespoolError("STORE_FAILED", `The store, ${path}, failed: ${messageOf(cause)}.`, hint, { cause });
  }
}

function sync(path: string, flags: string): void {
  const fd = openSync(path, flags);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
