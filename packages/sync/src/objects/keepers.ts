import type { Hash } from "@respool/model";
import type { Encoded, Store } from "@respool/store";
import { type PackList, PackWriter } from "@respool/store/packs";

/** A crash loses at most this much of a transfer. */
const PACK_BYTES = 32 * 1024 * 1024;

/** Stores objects that have been checked. */
export interface Keeper {
  add(hash: Hash, encoded: Encoded, content: Buffer): void;
  /** Gives the hashes that the store now has. Unless it is the `last` call, it may go on gathering them. */
  flush(last: boolean): Promise<Hash[]>;
}

/** Keeps objects as they came, in the next transaction. */
export class LooseKeeper implements Keeper {
  readonly #store: Store;
  readonly #hashes: Hash[] = [];

  constructor(store: Store) {
    this.#store = store;
  }

  add(hash: Hash, encoded: Encoded): void {
    if (!this.#store.objects.hasIntact(hash)) this.#store.objects.stage(hash, encoded);
    this.#hashes.push(hash);
  }

  async flush(): Promise<Hash[]> {
    return this.#hashes.splice(0);
  }
}

/** Keeps objects in packs. As rows, a large tree would be written twice, and hold up every other commit. */
export class PackKeeper implements Keeper {
  readonly #store: Store;
  readonly #list: PackList;
  #writer: PackWriter | undefined;
  #hashes: Hash[] = [];
  #bytes = 0;

  /** Use it only while `list` is lent. */
  constructor(store: Store, list: PackList) {
    this.#store = store;
    this.#list = list;
  }

  add(hash: Hash, { data }: Encoded, content: Buffer): void {
    this.#writer ??= new PackWriter(this.#list);
    if (!this.#store.objects.hasIntact(hash)) this.#writer.put(content);
    this.#hashes.push(hash);
    this.#bytes += data.length;
  }

  async flush(last: boolean): Promise<Hash[]> {
    const [writer, hashes] = [this.#writer, this.#hashes];
    if (!writer || (!last && this.#bytes < PACK_BYTES)) return [];
    [this.#writer, this.#hashes, this.#bytes] = [undefined, [], 0];
    this.#store.objects.adopt(await writer.finish());
    return hashes;
  }

  /** Closes the pack in hand after a failure. */
  abandon(): void {
    this.#writer?.abandon();
  }
}
