import { randomBytes } from "node:crypto";
import { Folder, type FolderOptions } from "@respool/checkout";
import { EMPTY_TREE, Queue } from "@respool/model";
import { type Store, Work } from "@respool/store";

const TIDY_AFTER = 30_000;
const CLOSE_AFTER = 60 * 60_000;

interface Open {
  folder: Folder;
  queue: Queue;
  timers: NodeJS.Timeout[];
  /** Someone listens to it, so it stays open however idle. */
  listened?: boolean;
  /** Work that was waiting for it must start again from what the store says. */
  forgotten?: boolean;
}

/** The folders being watched. Work on one folder takes turns; an idle one is tidied, and in time closed. */
export class OpenFolders {
  readonly #store: Store;
  readonly #options: FolderOptions;
  readonly #open = new Map<string, Open>();
  readonly #closing = new AbortController();

  constructor(store: Store, options: FolderOptions) {
    this.#store = store;
    this.#options = options;
  }

  all(): Folder[] {
    return [...this.#open.values()].map(({ folder }) => folder);
  }

  /** Runs `task` with the folder at `dir` to itself. A new folder is stored by its first capture. */
  async use<T>(dir: string, task: (folder: Folder) => T | Promise<T>): Promise<T> {
    const open = this.#open.get(dir) ?? this.#openAt(dir);
    for (const timer of open.timers) timer.refresh();
    const [{ uses }, user] = [this.#store.objects, {}];
    uses.begin(user);
    try {
      return await open.queue.run(() => (open.forgotten ? this.use(dir, task) : task(open.folder)));
    } finally {
      uses.end(user);
      if (open.folder.captured === 0 && !open.forgotten) this.#closeIfIdle(open);
    }
  }

  /** Calls `listener` on each change in the folder, from its next capture on. `undefined` ends that. */
  listen(dir: string, listener: (() => void) | undefined): void {
    const open = this.#open.get(dir) ?? this.#openAt(dir);
    open.listened = listener !== undefined;
    open.folder.onChange = listener;
  }

  /** Closes a folder that the store has forgotten, and saves nothing of it. */
  forget(dir: string): void {
    const open = this.#open.get(dir);
    if (!open) return;
    open.forgotten = true;
    open.folder.forgetStats();
    this.#close(open);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const open of [...this.#open.values()]) await open.queue.run(() => this.#close(open));
  }

  #openAt(dir: string): Open {
    const row = this.#store.folders.at(dir) ?? {
      id: randomBytes(8).toString("hex"),
      dir,
      tree: EMPTY_TREE,
      captured: 0,
    };
    const open: Open = { folder: new Folder(this.#store, row, this.#options), queue: new Queue(), timers: [] };
    // Upkeep that fails costs nothing but speed, and the next capture reports any real fault.
    const tidy = (): Promise<void> => open.folder.tidy(new Work(this.#closing.signal)).catch(() => {});
    open.timers = [
      setTimeout(tidy, TIDY_AFTER).unref(),
      setTimeout(() => this.#closeIfIdle(open), CLOSE_AFTER).unref(),
    ];
    this.#open.set(dir, open);
    return open;
  }

  #closeIfIdle(open: Open): void {
    if (open.queue.isIdle && !open.listened) this.#close(open);
  }

  #close({ folder, timers }: Open): void {
    for (const timer of timers) clearTimeout(timer);
    folder.close();
    if (this.#open.get(folder.dir)?.folder === folder) this.#open.delete(folder.dir);
  }
}
