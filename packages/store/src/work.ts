import { setImmediate } from "node:timers/promises";
import { RespoolError } from "@respool/model";

export interface Progress {
  step: string;
  done: number;
  total: number | null;
  bytes: number;
}

/** How long work may keep the thread before other sessions get a turn, in milliseconds. */
const SLICE = 2;

/** An `AbortController` that makes its signal only if asked: that is slow, and most calls never need one. */
export class Cancellation {
  aborted = false;
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.aborted) this.#controller.abort();
    return this.#controller.signal;
  }

  abort(): void {
    this.aborted = true;
    this.#controller?.abort();
  }
}

/** Long work on the one thread: it counts its progress, shares the thread, and stops when cancelled. */
export class Work {
  progress: Progress | null = null;
  readonly #source: AbortSignal | Cancellation | undefined;
  #rested = performance.now();

  constructor(source?: AbortSignal | Cancellation) {
    this.#source = source;
  }

  get signal(): AbortSignal | undefined {
    return this.#source instanceof Cancellation ? this.#source.signal : this.#source;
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
    if (this.#source?.aborted) throw new RespoolError("CANCELLED", "Cancelled.", "Run the command again to go on.");
  }
}
