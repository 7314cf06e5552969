import { createHash } from "node:crypto";
import { closeSync, openSync } from "node:fs";
import type { Hash } from "@respool/model";
import { READ_FLAGS, readBlock, sameStats } from "../capture/read-entry.ts";
import { isSettled } from "../capture/stat-cache.ts";
import { lstatOrNull } from "../disk.ts";
import { FileChanged, type Step } from "./step.ts";

/** Holds a path to what was checked. Call just before it is replaced, with nothing awaited in between. */
export function requireUnchanged(file: string, step: Step): void {
  if (!isUnchanged(file, step)) throw new FileChanged(step.path);
}

function isUnchanged(file: string, { before, checked }: Step): boolean {
  const now = lstatOrNull(file);
  if (!checked || !now) return !checked && !now;
  if (!sameStats(checked.stats, now)) return false;
  // A write can keep size and mtime, and within one tick ctime too. A change of links moves only ctime. The bytes decide.
  const isProven = now.ctimeMs === checked.stats.ctimeMs && isSettled(now, checked.at);
  return isProven || before?.type !== "file" || hashOfFile(file) === before.hash;
}

function hashOfFile(file: string): Hash {
  const [fd, hash] = [openSync(file, READ_FLAGS), createHash("sha256")];
  try {
    for (let block = readBlock(fd, 65_536); block.length > 0; block = readBlock(fd, 65_536)) hash.update(block);
    return hash.digest("hex");
  } finally {
    closeSync(fd);
  }
}
