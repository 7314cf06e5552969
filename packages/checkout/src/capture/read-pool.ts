import type { Stats } from "node:fs";
import { type Hash, RespoolError } from "@respool/model";
import type { Packed, PackList } from "@respool/store/packs";
import type { Reader } from "./read-entry.ts";
import { canHire, type Hired, hire, type Job, type Report } from "./read-threads.ts";

const BATCH_FILES = 64;
const BATCH_BYTES = 1024 * 1024;
/** Enough that a thread never waits for the main one, which has other sessions to serve. */
const BATCHES_PER_THREAD = 6;
/** How far the scan may run ahead of the threads. */
const MAX_WAITING_BATCHES = 32;

/** Given the hash of a file that was stored as it stood at its stat, or `null` if the caller must look for itself. */
type OnRead = (hash: Hash | null) => void;

interface Batch {
  jobs: Job[];
  callers: OnRead[];
  bytes: number;
}

interface Thread extends Hired {
  batches: Batch[];
  packed?: Packed;
}

/** Threads that read, hash and pack files for one scan. End it with `finish`, or else with `abandon`. */
export class ReadPool {
  /** Set by `drain`. No more may then be queued. */
  isDrained = false;
  readonly #reader: Reader;
  readonly #threads: Thread[] = [];
  readonly #waiting: Batch[] = [];
  readonly #loan: Promise<void>;
  #packs: PackList | undefined;
  #endLoan = (_isKept: boolean): void => {};
  #filling: Batch = { jobs: [], callers: [], bytes: 0 };
  #failure: unknown;
  #wake = (): void => {};

  constructor(reader: Reader) {
    this.#reader = reader;
    const lent = reader.objects.lend((packs) => {
      this.#packs = packs;
      return new Promise<void>((resolve, reject) => {
        this.#endLoan = (isKept) => (isKept ? resolve() : reject());
      });
    });
    this.#loan = lent.catch(() => {});
  }

  /** Queues a plain file. It resolves once there is room for more. */
  async read(file: string, { size, mtimeMs, ctimeMs, ino, mode }: Stats, onRead: OnRead): Promise<void> {
    const batch = this.#filling;
    batch.jobs.push({ file, size, mtimeMs, ctimeMs, ino, mode });
    batch.callers.push(onRead);
    batch.bytes += size;
    if (batch.jobs.length < BATCH_FILES && batch.bytes < BATCH_BYTES) return;
    this.#endBatch();
    await this.#until(() => this.#waiting.length <= MAX_WAITING_BATCHES);
  }

  /** Resolves once every queued file has been answered. The packs then go to disk. */
  async drain(): Promise<void> {
    this.isDrained = true;
    this.#endBatch();
    await this.#until(() => this.#threads.every(({ batches }) => batches.length === 0));
    for (const thread of this.#threads) thread.post("finish");
  }

  /** Call after `drain`. Resolves once the store has all that was read. */
  async finish(): Promise<void> {
    await this.#until(() => this.#threads.every(({ packed }) => packed));
    for (const { packed } of this.#threads) if (packed) this.#reader.objects.adopt(packed);
    for (const thread of this.#threads.splice(0)) thread.release();
    this.#endLoan(true);
  }

  /** Stops the threads, and deletes what they wrote. */
  async abandon(): Promise<void> {
    this.#failure ??= new Error("The pool was abandoned.");
    await Promise.all(this.#threads.splice(0).map((thread) => thread.stop()));
    this.#endLoan(false);
    await this.#loan;
  }

  /** A working thread reports every few milliseconds, and each report is a chance to see a cancellation. */
  async #until(isDone: () => boolean): Promise<void> {
    for (;;) {
      if (this.#failure) throw this.#failure;
      this.#reader.work.throwIfCancelled();
      if (isDone()) return;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  #endBatch(): void {
    if (this.#filling.jobs.length > 0) this.#waiting.push(this.#filling);
    this.#filling = { jobs: [], callers: [], bytes: 0 };
    this.#deal();
  }

  /** Hands each waiting batch to the thread with the fewest, starting one while all are at work and a core is free. */
  #deal(): void {
    for (let batch = this.#waiting[0]; batch && !this.#failure; batch = this.#waiting[0]) {
      let [thread] = this.#threads.toSorted((a, b) => a.batches.length - b.batches.length);
      if (!thread || (thread.batches.length > 0 && canHire())) thread = this.#start();
      if (thread.batches.length === BATCHES_PER_THREAD) return;
      this.#waiting.shift();
      thread.batches.push(batch);
      thread.post(batch.jobs);
    }
  }

  #start(): Thread {
    const hired = hire({
      onReport: (report) => this.#hear(thread, report),
      onLoss: (error) => this.#fail(error),
    });
    const thread: Thread = { ...hired, batches: [] };
    this.#threads.push(thread);
    thread.post({ packs: this.#packs as PackList, maxFileSize: this.#reader.maxFileSize });
    return thread;
  }

  #hear(thread: Thread, { bytes, hashes, packed, failure }: Report): void {
    if (this.#failure) return;
    try {
      if (failure !== undefined) {
        const hint = "Nothing was recorded. Check that the home's disk has room and is writable, then try again.";
        throw new RespoolError("STORE_FAILED", `Cannot write to ${this.#packs?.dir}: ${failure}.`, hint);
      }
      const { progress } = this.#reader.work;
      if (progress) progress.bytes += bytes;
      thread.packed ??= packed;
      const batch = hashes && thread.batches.shift();
      this.#deal();
      for (const [index, onRead] of batch?.callers.entries() ?? []) onRead(hashes?.[index] ?? null);
      this.#wake();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.#wake();
  }
}
