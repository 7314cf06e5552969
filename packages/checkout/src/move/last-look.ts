import { createHash } from "node:crypto";
import { closeSync, openSync } from "node:fs";
import { type Hash, hashOf } from "@respool/model";
import { READ_FLAGS, readBlock, sameStats } from "../capture/read-entry.ts";
import { isSettled } from "../capture/stat-cache.ts";
import { lstatOrNull } from "../disk.ts";
import { FileChanged, type Step } from "./step.ts";

const BLOCK = 65_536;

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
  return isProven || before?.type !== "file" || hashOfFile(file, now.size) === before.hash;
}

function hashOfFile(file: string, size: number): Hash {
  const fd = openSync(file, READ_FLAGS);
  try {
    // One byte more shows a file that has grown.
    if (size < BLOCK) return hashOf(readBlock(fd, size + 1));
    const hash = createHash("sha256");
    for (let block = readBlock(fd, BLOCK); block.length > 0; block = readBlock(fd, BLOCK)) hash.update(block);
    return hash.digest("hex");
  } finally {
    closeSync(fd);
  }
}
