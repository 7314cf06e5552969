import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { quantile } from "../../scripts/lib/figures.ts";

/** One figure for each quarter of a run. */
export interface Usage {
  /** The median, in bytes. */
  resident: number[];
  /** Bytes of the main thread's heap and buffers that survive a collection at the quarter's end. */
  live: number[];
  /** The median. */
  descriptors: number[];
}

/** How far the last quarter may exceed the second. Resident memory swings by about this much as V8's heap does. */
export const ALLOWED_GROWTH = { resident: 40e6, live: 6e6, descriptors: 8 };

/** The figures that grew by more than is allowed. */
export function growing(usage: Usage): (keyof Usage)[] {
  return (Object.keys(ALLOWED_GROWTH) as (keyof Usage)[]).filter((name) => {
    const [, second = 0, , last = 0] = usage[name];
    return last - second > ALLOWED_GROWTH[name];
  });
}

/** Measures a daemon that runs with `memory-preload.mjs`. Linux only. */
export class Gauge {
  readonly usage: Usage = { resident: [], live: [], descriptors: [] };
  readonly #daemon: ChildProcess;
  readonly #resident: number[] = [];
  readonly #descriptors: number[] = [];

  constructor(daemon: ChildProcess) {
    this.#daemon = daemon;
  }

  sample(): void {
    const status = readFileSync(`/proc/${this.#daemon.pid}/status`, "utf8");
    this.#resident.push(Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) * 1024);
    this.#descriptors.push(readdirSync(`/proc/${this.#daemon.pid}/fd`).length);
  }

  async endQuarter(): Promise<void> {
    this.#daemon.send("measure");
    const [live] = (await once(this.#daemon, "message")) as [number];
    this.usage.live.push(live);
    this.usage.resident.push(quantile(this.#resident.splice(0), 0.5));
    this.usage.descriptors.push(quantile(this.#descriptors.splice(0), 0.5));
  }
}
