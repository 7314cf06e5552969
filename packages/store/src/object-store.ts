import { type Hash, MissingObject, type Objects } from "@respool/model";
import type { Database } from "./database.ts";
import { CHUNKED, type Encoded, encode, unpackHashes } from "./object-codec.ts";
import { type Copy, ObjectReader } from "./object-reader.ts";
import { type ObjectWriter, objectWriter, putObject, type Sink } from "./object-writer.ts";
import type { PackList } from "./packs/pack-set.ts";
import type { Packed } from "./packs/pack-writer.ts";
import { Packs } from "./packs/packs.ts";

/** Staged objects are written early past this size, which bounds memory. */
const MAX_STAGED_BYTES = 2 * 1024 * 1024;
const STAGED_OVERHEAD = 256;

/**
 * Content by hash. New objects wait in memory and join the next transaction, so an op and its objects cost one commit.
 * They are then loose, which is to say rows in SQLite. Bulk content comes in packs.
 */
export class ObjectStore extends ObjectReader implements Objects {
  readonly packs: Packs;
  readonly #database: Database;
  readonly #staged = new Map<Hash, Encoded>();
  #stagedBytes = 0;

  constructor(database: Database) {
    super();
    this.#database = database;
    this.packs = new Packs(database);
  }

  has(hash: Hash): boolean {
    return this.#describe(hash) !== undefined;
  }

  size(hash: Hash): number {
    const found = this.#describe(hash);
    if (!found) throw new MissingObject(hash);
    return found.size;
  }

  /** About how many bytes the object takes on disk, without its parts. 0 if it is missing. */
  storedSize(hash: Hash): number {
    return this.has(hash) ? this.encoded(hash).data.length + 50 : 0;
  }

  /** The object in a form that stands alone, for a peer, which checks it. */
  encoded(hash: Hash): Encoded {
    for (const copy of this.copies(hash)) return copy();
    throw new MissingObject(hash);
  }

  /** The pages and chunks that an object is made of. */
  *parts(hash: Hash): Generator<Hash> {
    if (this.#describe(hash)?.encoding !== CHUNKED) return;
    for (const page of unpackHashes(this.encoded(hash).data)) {
      yield page;
      yield* unpackHashes(this.get(page));
    }
  }

  /** With `replace`, the content is written even if the store claims to have it, which mends a damaged copy. */
  put(content: Buffer, replace = false): Hash {
    return putObject(this.#sink(replace), content);
  }

  writer(replace = false): ObjectWriter {
    return objectWriter(this.#sink(replace));
  }

  /** Adds an object that the caller has encoded, and vouches for. */
  stage(hash: Hash, encoded: Encoded): void {
    if (this.#stagedBytes > MAX_STAGED_BYTES && !this.#database.inTransaction) {
      this.#database.transaction(() => this.flush(), false);
    }
    this.#staged.set(hash, encoded);
    this.#stagedBytes += encoded.data.length + STAGED_OVERHEAD;
  }

  /** Runs `work`, whose threads may use a `PackWriter` or `PackReader` on the list. No pack is removed meanwhile. */
  lend<T>(work: (list: PackList) => Promise<T>): Promise<T> {
    return this.packs.lend(work);
  }

  /** Takes in what a `PackWriter` stored, during the loan. It can be read at once, and joins the next transaction. */
  adopt({ packs, loose }: Packed): void {
    for (const pack of packs) this.packs.adopt({ ...pack, dense: 0 });
    for (const [hash, encoded] of loose) if (!this.has(hash)) this.stage(hash, encoded);
  }

  /** What a `PackReader` needs besides the packs to read these objects. */
  loose(hashes: Iterable<Hash>): Map<Hash, Encoded> {
    const found = new Map<Hash, Encoded>();
    for (const hash of hashes) {
      for (const part of [hash, ...this.parts(hash)]) {
        const encoded = this.#loose(part);
        // Posting a view would copy all of the memory behind it.
        if (encoded) found.set(part, { ...encoded, data: new Uint8Array(encoded.data) });
      }
    }
    return found;
  }

  /** Writes the staged objects in the open transaction. If that fails they stay staged. */
  flush(): void {
    this.packs.flush();
    if (this.#staged.size === 0) return;
    const written = [...this.#staged];
    for (const [hash, { encoding, size, data }] of written) {
      this.#database.run("INSERT OR REPLACE INTO objects VALUES (?, ?, ?, ?)", key(hash), encoding, size, data);
    }
    const bytes = this.#stagedBytes;
    this.#staged.clear();
    this.#stagedBytes = 0;
    this.#database.onRollback(() => {
      for (const [hash, encoded] of written) this.#staged.set(hash, encoded);
      this.#stagedBytes += bytes;
    });
  }

  /** The hash of every object on disk, once for each copy. */
  *hashes(): Generator<Hash> {
    for (const name of this.packs.names) {
      const entries = [...(this.packs.file(name)?.entries() ?? [])];
      for (const [hash] of entries.sort(([, a], [, b]) => a.offset - b.offset || a.member - b.member)) yield hash;
    }
    const sql = "SELECT rowid, hex(hash) AS hash FROM objects WHERE rowid > ? ORDER BY rowid LIMIT 1000";
    for (let after = 0; ; ) {
      const rows = this.#database.all<{ rowid: number; hash: string }>(sql, after);
      if (rows.length === 0) return;
      for (const { rowid, hash } of rows) {
        after = rowid;
        yield hash.toLowerCase();
      }
    }
  }

  protected *copies(hash: Hash): Generator<Copy> {
    const loose = this.#loose(hash);
    if (loose) yield () => loose;
    yield* this.packs.copies(hash);
  }

  #loose(hash: Hash): Encoded | undefined {
    const sql = "SELECT encoding, size, data FROM objects WHERE hash = ?";
    return this.#staged.get(hash) ?? this.#database.get<Encoded>(sql, key(hash));
  }

  #describe(hash: Hash): Omit<Encoded, "data"> | undefined {
    const sql = "SELECT encoding, size FROM objects WHERE hash = ?";
    return this.#staged.get(hash) ?? this.packs.find(hash) ?? this.#database.get<Encoded>(sql, key(hash));
  }

  #sink(replace: boolean): Sink {
    return { has: (hash) => !replace && this.has(hash), encode, keep: (hash, encoded) => this.stage(hash, encoded) };
  }
}

function key(hash: Hash): Buffer {
  return Buffer.from(hash, "hex");
}
