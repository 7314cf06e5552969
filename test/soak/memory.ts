import { readdirSync, readFileSync } from "node:fs";
import { quantile } from "../../scripts/lib/figures.ts";

/** The first half of a run fills caches and compiles code. After it, memory may still rise by this many bytes. */
export const ALLOWED_GROWTH = 16e6;
const ALLOWED_DESCRIPTORS = 8;

/** Samples one process at even steps of its work. Linux only. */
export class Gauge {
  readonly #pid: number;
  readonly #resident: number[] = [];
  readonly #descriptors: number[] = [];

  constructor(pid: number) {
    this.#pid = pid;
  }

  sample(): void {
    const status = readFileSync(`/proc/${this.#pid}/status`, "utf8");
    this.#resident.push(Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) * 1024);
    this.#descriptors.push(readdirSync(`/proc/${this.#pid}/fd`).length);
  }

  get usage(): Usage {
    return { resident: byQuarter(this.#resident), descriptors: byQuarter(this.#descriptors) };
  }
}

/** The median of each quarter of a run. */
export interface Usage {
  resident: number[];
  descriptors: number[];
}

/** Whether the last quarter took no more than the second, within the allowances. */
export function isFlat({ resident, descriptors }: Usage): boolean {
  const growth = ([, second = 0, , last = 0]: number[]): number => last - second;
  return growth(resident) <= ALLOWED_GROWTH && growth(descriptors) <= ALLOWED_DESCRIPTORS;
}

function byQuarter(samples: number[]): number[] {
  const quarter = samples.length / 4;
  return [0, 1, 2, 3].map((index) => quantile(samples.slice(index * quarter, (index + 1) * quarter), 0.5));
}
