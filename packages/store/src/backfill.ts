import { statSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Database } from "./database.ts";
import { STORE_FORMAT } from "./migrations.ts";
import { threadEntry } from "./thread-entry.ts";

/** In pages. SQLite copies the log back by itself, inside a commit, only if this falls far behind. */
const DUE = 500;
/** So few pages that copying them costs about one commit. */
const FEW = 64;
const LOOK_AFTER = 20;
const END_AFTER = 10_000;
/** In bytes. A log that has grown well past this is cut back to it. */
const LOG_SIZE = 2 * 1024 * 1024;

/**
 * Copies SQLite's write-ahead log back into its file, on another thread. Left to SQLite, that would add 10 ms or more to
 * whichever commit filled the log. Nothing but speed depends on it.
 */
export class Backfill {
  readonly #database: Database;
  readonly #look: NodeJS.Timeout;
  #isLookDue = true;
  #thread: { worker: Worker; idle: NodeJS.Timeout } | undefined;
  #running: Promise<void> | undefined;
  #isClosed = false;

  constructor(database: Database) {
    this.#database = database;
    this.#look = setTimeout(() => this.#lookAtLog(), LOOK_AFTER).unref();
    database.onCommit = () => {
      if (!this.#isLookDue) this.#look.refresh();
      this.#isLookDue = true;
    };
  }

  /** Resolves once the log has been copied as far as it can be. It never rejects. */
  run(): Promise<void> {
    this.#running ??= this.#catchUp()
      .catch(() => {})
      .finally(() => (this.#running = undefined));
    return this.#running;
  }

  /** Cuts back a log that bulk work has grown. During that work it would only grow again, and freeing blocks holds up syncs. */
  trim(): void {
    const database = this.#database;
    if (statSync(`${database.path}-wal`).size < 2 * LOG_SIZE) return;
    database.exec(`PRAGMA wal_checkpoint(PASSIVE); PRAGMA journal_size_limit = ${LOG_SIZE}`);
    try {
      // SQLite cuts the log in the commit that starts it over.
      database.transaction(() => database.exec(`PRAGMA user_version = ${STORE_FORMAT}`), false);
    } finally {
      database.exec("PRAGMA journal_size_limit = -1");
    }
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#look);
    this.#endThread();
  }

  #lookAtLog(): void {
    this.#isLookDue = false;
    try {
      if (!this.#running && this.#behind() >= DUE) void this.run();
    } catch {
      // The next call reports a store that has failed.
    }
  }

  /** The log starts over only once all of it is copied, so the last few pages are copied here, between two commits. */
  async #catchUp(): Promise<void> {
    for (let round = 0; round < 4 && this.#behind() > FEW; round++) await this.#copyOnThread();
    this.#database.all("PRAGMA wal_checkpoint(PASSIVE)");
  }

  #behind(): number {
    const counts = this.#database.get<{ log: number; checkpointed: number }>("PRAGMA wal_checkpoint(NOOP)");
    return counts ? counts.log - counts.checkpointed : 0;
  }

  #copyOnThread(): Promise<void> {
    const { worker, idle } = this.#thread ?? this.#startThread();
    idle.refresh();
    worker.ref();
    return new Promise((resolve, reject) => {
      const settle = (): void => {
        worker.off("message", settle).off("exit", settle).unref();
        if (this.#isClosed) reject(new Error("The store is closed."));
        else resolve();
      };
      worker.on("message", settle).on("exit", settle).postMessage("copy");
    });
  }

  #startThread(): { worker: Worker; idle: NodeJS.Timeout } {
    const worker = new Worker(threadEntry("backfill-worker"), { workerData: this.#database.path, execArgv: [] });
    worker.on("error", () => {}).on("exit", () => this.#thread?.worker === worker && this.#endThread());
    const idle = setTimeout(() => (this.#running ? idle.refresh() : this.#rest()), END_AFTER).unref();
    this.#thread = { worker, idle };
    return this.#thread;
  }

  #rest(): void {
    this.#endThread();
    try {
      this.trim();
    } catch {
      // The next call reports a store that has failed.
    }
  }

  /** It is asked to end, since stopping it inside SQLite would leave a lock held. */
  #endThread(): void {
    clearTimeout(this.#thread?.idle);
    this.#thread?.worker.postMessage("end");
    this.#thread = undefined;
  }
}
