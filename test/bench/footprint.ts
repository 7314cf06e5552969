import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The disk space that the files in a folder take, in whole blocks, as `du` counts it. */
export function diskBytes(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => diskBytes(join(path, name))) : [];
  return inside.reduce((sum, bytes) => sum + bytes, 512 * (stats?.blocks ?? 0));
}

/** The most memory that a running process has held at once, in bytes. Only Linux tells. */
export function peakMemory(pid: number): number | undefined {
  if (process.platform !== "linux") return undefined;
  return 1024 * Number(/^VmHWM:\s*(\d+) kB$/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
}
