import type { Hash } from "@respool/model";
import { type Encoded, encode, packHashes } from "../object-codec.ts";
import { isSurely } from "../object-reader.ts";
import { type ObjectWriter, objectWriter, putObject, type Sink } from "../object-writer.ts";
import { type NewPack, PackOutput } from "./pack-output.ts";
import { PackReader } from "./pack-reader.ts";
import type { PackList } from "./pack-set.ts";

/** Less than this is not worth a file and a sync of its own. */
const MIN_PACK = 256 * 1024;
const MAX_PACK = 64 * 1024 * 1024;

/** What a `PackWriter` stored, for `ObjectStore.adopt`. It can be posted between threads. */
export interface Packed {
  packs: NewPack[];
  /** Objects that were too few for a pack. */
  loose: Map<Hash, Encoded>;
  /** The hashes of content that older packs had, which gc must now keep. */
  found: Uint8Array;
}

/** Stores bulk content from any thread, without SQLite. */
export class PackWriter {
  readonly #list: PackList;
  readonly #older: PackReader;
  readonly #known = new Set<Hash>();
  readonly #found: Hash[] = [];
  readonly #loose = new Map<Hash, Encoded>();
  readonly #finished: Promise<NewPack>[] = [];
  readonly #sink: Sink = {
    has: (hash) => this.#has(hash),
    encode,
    keep: (hash, encoded) => this.#keep(hash, encoded),
  };
  #bytes = 0;
  #output: PackOutput | undefined;

  constructor(list: PackList) {
    this.#list = list;
    this.#older = new PackReader(list);
  }

  /** The caller may use `content` for something else afterwards. */
  put(content: Buffer): Hash {
    return putObject(this.#sink, content);
  }

  writer(): ObjectWriter {
    return objectWriter(this.#sink);
  }

  /** Resolves once every pack is on disk. */
  async finish(): Promise<Packed> {
    this.#endPack();
    this.#older.close();
    return { packs: await Promise.all(this.#finished), loose: this.#loose, found: packHashes(this.#found) };
  }

  /** Closes its files, in place of `finish`. */
  abandon(): void {
    this.#output?.abandon();
    this.#output = undefined;
    this.#older.close();
  }

  #has(hash: Hash): boolean {
    if (this.#known.has(hash)) return true;
    if (!isSurely(() => this.#older.packs.find(hash) !== undefined && this.#older.isIntact(hash))) return false;
    this.#known.add(hash);
    this.#found.push(hash);
    return true;
  }

  #keep(hash: Hash, encoded: Encoded): void {
    this.#bytes += encoded.data.length;
    if (this.#bytes < MIN_PACK) this.#loose.set(hash, { ...encoded, data: new Uint8Array(encoded.data) });
    else {
      for (const [held, early] of this.#loose) this.#append(held, early);
      this.#loose.clear();
      this.#append(hash, encoded);
    }
    this.#known.add(hash);
  }

  #append(hash: Hash, { encoding, size, data }: Encoded): void {
    this.#output ??= new PackOutput(this.#list);
    this.#output.append(encoding, data, [{ hash, size, weight: 1 }]);
    if (this.#output.bytes >= MAX_PACK) this.#endPack();
  }

  /** The sync goes on while the next pack is written. `finish` reports its failure. */
  #endPack(): void {
    const finished = this.#output?.finish();
    this.#output = undefined;
    if (!finished) return;
    finished.catch(() => {});
    this.#finished.push(finished);
  }
}
