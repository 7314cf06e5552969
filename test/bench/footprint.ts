import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";

/** The disk space that the files in a folder take, in whole blocks, as `du` counts it. */
export function diskBytes(path: string): number {
  return sumOver(path, ({ blocks }) => 512 * blocks);
}

/** The sum of the sizes of the files in a folder. */
export function apparentBytes(path: string): number {
  return sumOver(path, (stats) => (stats.isFile() ? stats.size : 0));
}

function sumOver(path: string, weigh: (stats: Stats) => number): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => sumOver(join(path, name), weigh)) : [];
  return inside.reduce((sum, bytes) => sum + bytes, stats ? weigh(stats) : 0);
}

/** The most memory that a running process has held at once, in bytes. Only Linux tells. */
export function peakMemory(pid: number): number | undefined {
  if (process.platform !== "linux") return undefined;
  return 1024 * Number(/^VmHWM:\s*(\d+) kB$/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
}
