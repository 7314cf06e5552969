import { setImmediate } from "node:timers/promises";
import { RespoolError } from "@respool/model";

export interface Progress {
  step: string;
  done: number;
  total: number | null;
  bytes: number;
}

/** How long work may keep the thread before other sessions get a turn, in milliseconds. */
const SLICE = 4;

/** Long work on the one thread: it counts its progress, shares the thread, and stops when cancelled. */
export class Work {
  progress: Progress | null = null;
  readonly signal: AbortSignal | undefined;
  #rested = performance.now();

  constructor(signal?: AbortSignal) {
    this.signal = signal;
  }

  begin(step: string, total: number | null = null): void {
    this.progress = { step, done: 0, total, bytes: 0 };
  }

  /** Counts `done` items and `bytes`. Throws `CANCELLED` once the caller has gone. */
  async advance(done = 1, bytes = 0): Promise<void> {
    if (this.progress) {
      this.progress.done += done;
      this.progress.bytes += bytes;
    }
    if (performance.now() - this.#rested < SLICE) return;
    await setImmediate();
    this.#rested = performance.now();
    this.throwIfCancelled();
  }

  throwIfCancelled(): void {
    if (this.signal?.aborted) throw new RespoolError("CANCELLED", "Cancelled.", "Run the command again to go on.");
  }
}
