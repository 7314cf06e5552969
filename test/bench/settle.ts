import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Shell } from "./shell.ts";

/** Longer than the coarsest timestamp that a file system or a tool keeps. */
const RACY_WINDOW = 2100;

let shell: Shell | undefined;
let flushed: Promise<unknown> = Promise.resolve();

/** Writes out what earlier work left in memory, so that no timing pays for it. */
export function flushDisk(dir: string): Promise<unknown> {
  flushed = flushed.then(() => {
    shell ??= new Shell(tmpdir(), { PATH: process.env.PATH });
    return shell.bytes(process.platform === "linux" ? ["sync", "--file-system", dir] : ["sync"]);
  });
  return flushed;
}

/** Empties a folder with one process for each entry, since a disk that discards freed blocks makes each removal wait. */
export async function removeAtOnce(dir: string): Promise<void> {
  // A home stays, so that its daemon is found and ended if a failed scenario left it running.
  const names = readdirSync(dir).filter((name) => !name.startsWith("home-"));
  await Promise.all(names.map((name) => once(spawn("rm", ["-rf", join(dir, name)], { stdio: "ignore" }), "exit")));
}

/** Brings a folder into the page cache, which a virtual machine may have emptied since it was copied. */
export function readAll(dir: string): void {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) readAll(join(dir, entry.name));
    else if (entry.isFile()) readFileSync(join(dir, entry.name));
  }
}

/** Lets new files age. Git, like Respool, reads a file again and again if it is as new as the index that lists it. */
export function ageFiles(): Promise<void> {
  return setTimeout(RACY_WINDOW);
}
