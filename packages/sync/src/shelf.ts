import { type DocHandle, type DocumentId, Repo } from "@automerge/automerge-repo";
import type { Store } from "@respool/store";
import type { LogDocument } from "./log-document.ts";
import { StorageAdapter } from "./storage-adapter.ts";

export type Handle = DocHandle<LogDocument>;

/** The Automerge documents that are in memory. Each is loaded under a fresh actor id, so a copied home still merges. */
export class Shelf {
  readonly #store: Store;
  readonly #adapter: StorageAdapter;
  readonly #repo: Repo;

  constructor(store: Store) {
    this.#store = store;
    this.#adapter = new StorageAdapter(store);
    this.#repo = new Repo({ storage: this.#adapter, saveDebounceRate: 0 });
  }

  create(content: LogDocument): Handle {
    return this.#repo.create(content);
  }

  /** A document that the store holds. `find` would keep it in memory for ever; `findClassic` does not. */
  open(id: string): Promise<Handle> {
    return this.#repo.findClassic<LogDocument>(id as DocumentId);
  }

  /** A document that the log names, and of which nothing has arrived yet. */
  openEmpty(id: string): Handle {
    const handle = this.#repo.import<LogDocument>(new Uint8Array(), { docId: id as DocumentId });
    handle.doneLoading();
    return handle;
  }

  /** Saves these documents in one durable transaction with `work`. They must not change meanwhile. */
  async save<T>(handles: readonly Handle[], work: () => T): Promise<T> {
    const ids = handles.map((handle) => handle.documentId);
    // Without ids, `flush` also takes in documents that failed to load, and rejects.
    await this.#repo.flush(ids);
    return this.#store.transaction(() => {
      for (const id of ids) this.#adapter.commit([id]);
      return work();
    });
  }

  /** Drops a document from memory, with any of its changes that were not saved. */
  async close(id: string): Promise<void> {
    const handle = this.#repo.handles[id as DocumentId];
    if (!handle?.isReady()) return;
    // Leaves the library's own delayed save with nothing to do.
    await this.#repo.flush([handle.documentId]);
    await this.#repo.removeFromCache(handle.documentId);
    this.#adapter.discard([id]);
  }
}
