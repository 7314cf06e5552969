import { loadIncremental } from "@automerge/automerge";
import {
  type BinaryDocumentId,
  type DocHandle,
  type DocumentId,
  generateAutomergeUrl,
  interpretAsDocumentId,
  Repo,
} from "@automerge/automerge-repo";
import type { Store } from "@respool/store";
import type { LogDocument } from "./log-document.ts";
import { StorageAdapter } from "./storage-adapter.ts";

export type Handle = DocHandle<LogDocument>;

/**
 * The Automerge documents that are in memory. Each is loaded under a fresh actor id, so a copied home still merges.
 *
 * Each has a repo of its own, which goes when it is closed. A repo cannot be made to forget a document: `removeFromCache`
 * empties it and then saves that in the background, and what the repo believes is stored outlives a failed commit.
 */
export class Shelf {
  readonly #store: Store;
  readonly #open = new Map<string, { repo: Repo; adapter: StorageAdapter }>();

  constructor(store: Store) {
    this.#store = store;
  }

  create(content: LogDocument): Handle {
    const handle = this.openEmpty(interpretAsDocumentId(generateAutomergeUrl()));
    handle.change((document) => Object.assign(document, content));
    return handle;
  }

  /** A new document with a given id and saved content. */
  createAs({ id, content }: { id: Uint8Array; content: Uint8Array }): Handle {
    const handle = this.openEmpty(interpretAsDocumentId(id as BinaryDocumentId));
    handle.update((document) => loadIncremental(document, content));
    return handle;
  }

  /** A document that the store holds. `find` would keep it in memory for ever; `findClassic` does not. */
  open(id: string): Promise<Handle> {
    return this.#entry(id).repo.findClassic<LogDocument>(id as DocumentId);
  }

  /** A document that the log names, and of which nothing has arrived yet. */
  openEmpty(id: string): Handle {
    const handle = this.#entry(id).repo.import<LogDocument>(new Uint8Array(), { docId: id as DocumentId });
    handle.doneLoading();
    return handle;
  }

  /** Saves these documents in one durable transaction with `work`. They must not change meanwhile. */
  async save<T>(handles: readonly Handle[], work: () => T): Promise<T> {
    const ids = handles.map((handle) => handle.documentId);
    for (const id of ids) await this.#entry(id).repo.flush([id]);
    return this.#store.transaction(() => {
      for (const id of ids) this.#entry(id).adapter.commit([id]);
      return work();
    });
  }

  /** A document's committed bytes, in the order in which automerge-repo loads them. */
  saved(id: string): Uint8Array {
    const adapter = new StorageAdapter(this.#store);
    const chunks = ["snapshot", "incremental"].flatMap((kind) => adapter.range([id, kind]));
    return Buffer.concat(chunks.flatMap(({ data }) => data ?? []));
  }

  /** Saves `content` as the whole of a document that was empty, in one durable transaction with `work`. It ends up closed. */
  async saveBytes(id: string, content: Uint8Array, work: () => void): Promise<void> {
    this.close(id);
    const adapter = new StorageAdapter(this.#store);
    await adapter.save([id, "snapshot", "fetched"], content);
    this.#store.transaction(() => {
      adapter.commit([id]);
      work();
    });
  }

  /** Drops a document from memory, with any of its changes that were not saved. */
  close(id: string): void {
    this.#open.delete(id);
  }

  #entry(id: string): { repo: Repo; adapter: StorageAdapter } {
    let entry = this.#open.get(id);
    if (!entry) {
      const adapter = new StorageAdapter(this.#store);
      entry = { adapter, repo: new Repo({ storage: adapter, saveDebounceRate: 0 }) };
      this.#open.set(id, entry);
    }
    return entry;
  }
}
