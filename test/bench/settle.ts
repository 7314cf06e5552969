import { spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";

/** Longer than the coarsest timestamp that a file system or a tool keeps. */
const RACY_WINDOW = 2100;

/** Writes out what earlier work left in memory, so that the next timing does not pay for it. It needs `sync`. */
export function flushDisk(dir: string): void {
  spawnSync("sync", process.platform === "linux" ? ["--file-system", dir] : []);
}

/** Lets new files age. Git, like Respool, reads a file again and again if it is as new as the index that lists it. */
export function ageFiles(): Promise<void> {
  return setTimeout(RACY_WINDOW);
}
