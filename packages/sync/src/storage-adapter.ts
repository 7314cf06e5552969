import type { Chunk, StorageAdapterInterface, StorageKey } from "@automerge/automerge-repo";
import type { Store } from "@respool/store";

/** No part of a key holds one: they are document ids, hashes and fixed words. */
const SEPARATOR = "/";

/**
 * automerge-repo's storage, on the store. Writes wait in memory until `commit` puts them in the caller's transaction.
 * So a compaction is atomic, journal rows go in the same commit as the ops that replace them, and the library's
 * background saves, whose errors it would leave unhandled, cannot fail.
 */
export class StorageAdapter implements StorageAdapterInterface {
  readonly #store: Store;
  readonly #pending = new Map<string, Uint8Array | null>();

  constructor(store: Store) {
    this.#store = store;
  }

  async load(key: StorageKey): Promise<Uint8Array | undefined> {
    return this.range(key).find((chunk) => chunk.key.length === key.length)?.data;
  }

  async save(key: StorageKey, data: Uint8Array): Promise<void> {
    this.#pending.set(encode(key), data);
  }

  async remove(key: StorageKey): Promise<void> {
    this.#pending.set(encode(key), null);
  }

  async loadRange(prefix: StorageKey): Promise<Chunk[]> {
    return this.range(prefix);
  }

  async removeRange(prefix: StorageKey): Promise<void> {
    for (const { key } of this.range(prefix)) this.#pending.set(encode(key), null);
  }

  /** Writes what is pending under `prefix`. Call in a transaction; if that fails, it stays pending. */
  commit(prefix: StorageKey): void {
    const written = this.#pendingUnder(encode(prefix));
    for (const [key, data] of written) this.#store.documents.putChunk(key, data);
    this.#store.database.afterCommit(() => {
      for (const [key] of written) this.#pending.delete(key);
    });
  }

  #pendingUnder(prefix: string): [string, Uint8Array | null][] {
    return [...this.#pending].filter(([key]) => key.startsWith(prefix));
  }

  /** `loadRange`, without the wait. */
  range(prefix: StorageKey): Chunk[] {
    const stored = this.#store.documents.chunks(encode(prefix));
    const chunks = new Map<string, Uint8Array | null>(stored.map(({ key, data }) => [key, data]));
    for (const [key, data] of this.#pendingUnder(encode(prefix))) chunks.set(key, data);
    return [...chunks].flatMap(([key, data]) => (data ? [{ key: key.split(SEPARATOR).slice(0, -1), data }] : []));
  }
}

function encode(key: StorageKey): string {
  return key.join(SEPARATOR) + SEPARATOR;
}
