import { execFile } from "node:child_process";
import type { Store } from "@respool/store";

/** By now a system has written most files out by itself, so a flush slows nobody. */
const FLUSH_AFTER = 35_000;

/** Makes new worktrees' files durable in the background, and notes when they are. */
export class Flushes {
  readonly #store: Store;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> = Promise.resolve();

  constructor(store: Store) {
    this.#store = store;
  }

  schedule(): void {
    this.#timer ??= setTimeout(() => this.#flush(), FLUSH_AFTER).unref();
  }

  close(): Promise<void> {
    if (this.#timer) this.#flush();
    return this.#running;
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const store = this.#store;
    this.#running = this.#running
      .then(async () => {
        const rows = store.worktrees.all().filter(({ unflushedSince }) => unflushedSince !== null);
        for (const { folder } of rows) await syncFileSystem(store.folders.find(folder)?.dir ?? "");
        for (const { folder } of rows) store.transaction(() => store.worktrees.setFlushed(folder));
      })
      // They stay noted as unflushed, for the next start.
      .catch(() => {});
  }
}

/** Node can only sync files one by one. Where there is no `sync` program, the system's own writing has to do. */
function syncFileSystem(dir: string): Promise<unknown> {
  return new Promise((resolve) => execFile("sync", process.platform === "linux" ? ["-f", dir] : [], resolve));
}
