import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";

/** Longer than the coarsest timestamp that a file system or a tool keeps. */
const RACY_WINDOW = 2100;

/** Writes out what earlier work left in memory, so that no timing pays for it. Without `sync` it does nothing. */
export function flushDisk(dir: string): Promise<unknown> {
  const args = process.platform === "linux" ? ["--file-system", dir] : [];
  return new Promise((resolve) => spawn("sync", args, { stdio: "ignore" }).on("close", resolve).on("error", resolve));
}

/** Lets new files age. Git, like Respool, reads a file again and again if it is as new as the index that lists it. */
export function ageFiles(): Promise<void> {
  return setTimeout(RACY_WINDOW);
}
