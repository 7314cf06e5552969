import type { Stats } from "node:fs";
import { sameReading } from "../capture/read-entry.ts";
import { isSettled } from "../capture/stat-cache.ts";
import { statOrNull } from "../disk.ts";

/** One of git's files, which no watcher reports on. Every capture asks, so one that has not changed costs a stat. */
export class ParsedFile<T> {
  readonly #file: string;
  readonly #parse: (file: string) => T;
  /** Kept only if any later write must change the stat. */
  #last: { stats: Stats | null; value: T } | undefined;

  constructor(file: string, parse: (file: string) => T) {
    this.#file = file;
    this.#parse = parse;
  }

  current(): T {
    const [now, stats, last] = [Date.now(), statOrNull(this.#file), this.#last];
    if (last && (last.stats && stats ? sameReading(last.stats, stats) : last.stats === stats)) return last.value;
    const value = this.#parse(this.#file);
    const isLasting = stats ? isSettled(stats, now) : statOrNull(this.#file) === null;
    this.#last = isLasting ? { stats, value } : undefined;
    return value;
  }
}
