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

/** The processor time of a running process and of those that it has started, in milliseconds. Linux only. */
export function processorTime(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  const own = 10 * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
  const isChild = (other: string): boolean => {
    try {
      return readFileSync(`/proc/${other}/stat`, "utf8").split(") ")[1]?.split(" ")[1] === `${pid}`;
    } catch {
      return false;
    }
  };
  const children = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isChild(name));
  return children.reduce((sum, child) => sum + processorTime(Number(child)), own);
}
