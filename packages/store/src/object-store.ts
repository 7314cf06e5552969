import { type Absence, type Hash, MissingObject, type Objects } from "@respool/model";
import { Absences } from "./absences.ts";
import type { Database } from "./database.ts";
import { CHUNKED, type Encoded, encode, RAW, unpackHashes } from "./object-codec.ts";
import { type Copy, isSurely, ObjectReader, type Sound } from "./object-reader.ts";
import { type ObjectWriter, objectWriter, putObject, type Sink } from "./object-writer.ts";
import type { PackList } from "./packs/pack-set.ts";
import type { Packed } from "./packs/pack-writer.ts";
import { Packs } from "./packs/packs.ts";
import { Uses } from "./uses.ts";

/** Staged objects are written early past this size, which bounds memory. */
const MAX_STAGED_BYTES = 2 * 1024 * 1024;
const STAGED_OVERHEAD = 256;
const INDEXED_BYTES = 50;
/** The chunks of about 150 MB. */
const MAX_TRUSTED = 8192;

/** An object without its data. `stored` is the room that its data takes. */
export type Description = Omit<Encoded, "data"> & { stored: number };

/**
 * Content by hash. New objects wait in memory and join the next transaction, so an op and its objects cost one commit.
 * They are then loose, which is to say rows in SQLite. Bulk content comes in packs.
 */
export class ObjectStore extends ObjectReader implements Objects {
  readonly packs: Packs;
  readonly absences: Absences;
  readonly uses = new Uses();
  readonly #database: Database;
  readonly #staged = new Map<Hash, Encoded>();
  /** Parts of large files that were lately written or read back, so that each edit does not read back the whole file. */
  readonly #trusted = new Set<Hash>();
  #stagedBytes = 0;

  constructor(database: Database) {
    super();
    this.#database = database;
    this.packs = new Packs(database);
    this.absences = new Absences(database);
  }

  /** The caller may count on a yes until its call ends: gc spares the object that long. */
  has(hash: Hash): boolean {
    const isPresent = this.#staged.has(hash) || (this.packs.find(hash) ?? this.#describeLoose(hash)) !== undefined;
    if (isPresent) this.uses.note(hash);
    return isPresent;
  }

  /** The same, of a copy that can be read back. Whoever has the content in hand asks this, and so mends a damaged one. */
  hasIntact(hash: Hash): boolean {
    return isSurely(() => this.has(hash)) && (this.#staged.has(hash) || this.isIntact(hash));
  }

  /** Has every part of a large file read back again when it is next stored. */
  distrust(): void {
    this.#trusted.clear();
  }

  override sound(hash: Hash): Sound {
    try {
      return super.sound(hash);
    } catch (error) {
      this.distrust();
      throw error;
    }
  }

  /** Why the store lacks this content, if it does so on purpose. That is no damage. */
  override absence(hash: Hash): Absence | undefined {
    const why = this.absences.noted(hash);
    return why && !this.describe(hash) ? why : undefined;
  }

  /** The copy that is read first. Another may be cut differently, or not at all. */
  describe(hash: Hash): Description | undefined {
    return this.#describeLoose(hash) ?? this.packs.find(hash);
  }

  /** The room that one object takes, without its chunks. 0 if it is missing. */
  storedSize(hash: Hash): number {
    const found = this.describe(hash);
    return found ? found.stored + INDEXED_BYTES : 0;
  }

  size(hash: Hash): number {
    const found = this.describe(hash);
    if (!found) throw new MissingObject(hash, undefined, this.absence(hash));
    return found.size;
  }

  /** The object in a form that stands alone, for a peer, which checks it. */
  encoded(hash: Hash): Encoded {
    const { encoded, content } = this.sound(hash);
    return content && encoded.encoding === RAW ? encode(content) : encoded;
  }

  /** The pages and chunks that an object is made of. */
  *parts(hash: Hash): Generator<Hash> {
    if (this.describe(hash)?.encoding !== CHUNKED) return;
    for (const page of unpackHashes(this.encoded(hash).data)) {
      yield page;
      yield* unpackHashes(this.get(page));
    }
  }

  /** A copy that the store has is read back, and replaced if it is damaged. A caller that knows says so in `replace`. */
  put(content: Buffer, replace?: boolean): Hash {
    return putObject(this.#sink(replace), content);
  }

  writer(replace?: boolean): ObjectWriter {
    const sink = this.#sink(replace);
    const has = (hash: Hash): boolean => {
      if (!replace && this.#trusted.has(hash)) return this.has(hash);
      const isKept = sink.has(hash);
      if (this.#trusted.size === MAX_TRUSTED) this.distrust();
      // One that is not kept is about to be written.
      this.#trusted.add(hash);
      return isKept;
    };
    return objectWriter({ ...sink, has });
  }

  /** Adds an object that the caller has encoded, and vouches for. */
  stage(hash: Hash, encoded: Encoded): void {
    if (this.#stagedBytes > MAX_STAGED_BYTES && !this.#database.inTransaction) {
      this.#database.transaction(() => this.flush(), false);
    }
    this.uses.note(hash);
    this.#staged.set(hash, encoded);
    this.#stagedBytes += encoded.data.length + STAGED_OVERHEAD;
  }

  /** Runs `work`, whose threads may use a `PackWriter` or `PackReader` on the list. No pack is removed meanwhile. */
  lend<T>(work: (list: PackList) => Promise<T>): Promise<T> {
    return this.packs.lend(work);
  }

  /** Takes in what a `PackWriter` stored, during the loan. It can be read at once, and joins the next transaction. */
  adopt({ packs, loose, found }: Packed): void {
    for (const hash of unpackHashes(found)) this.uses.note(hash);
    for (const pack of packs) {
      this.packs.adopt({ ...pack, dense: 0 });
      this.uses.note({ pack: pack.name });
    }
    for (const [hash, encoded] of loose) if (!this.hasIntact(hash)) this.stage(hash, encoded);
  }

  /** What a `PackReader` needs besides the packs to read these objects. */
  loose(hashes: Iterable<Hash>): Map<Hash, Encoded> {
    const found = new Map<Hash, Encoded>();
    for (const hash of hashes) {
      for (const part of [hash, ...this.parts(hash)]) {
        const encoded = this.looseCopy(part);
        if (encoded) found.set(part, encoded);
      }
    }
    return found;
  }

  /** For another thread. Posting a view would copy all of the memory behind it. */
  looseCopy(hash: Hash): Encoded | undefined {
    const encoded = this.#loose(hash);
    return encoded && { ...encoded, data: new Uint8Array(encoded.data) };
  }

  /** For gc alone. Call in a transaction. */
  removeLoose(hashes: readonly Hash[]): void {
    for (const hash of hashes) this.#database.run("DELETE FROM objects WHERE hash = ?", key(hash));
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
    for (const name of this.packs.names) yield* this.packs.hashesIn(name);
    for (const { hash } of this.looseRows()) yield hash;
  }

  /** Read a page at a time. */
  *looseRows(): Generator<Description & { rowid: number; hash: Hash }> {
    const sql = `SELECT rowid, lower(hex(hash)) AS hash, encoding, size, length(data) AS stored
      FROM objects WHERE rowid > ? ORDER BY rowid LIMIT 100`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: (Description & { rowid: number; hash: Hash })[] = this.#database.all(sql, after);
      yield* rows;
      after = rows.at(-1)?.rowid;
    }
  }

  /** A download may go on after its session has been removed. */
  protected override *chunks(hash: Hash, list: Encoded): Generator<Buffer> {
    const release = this.uses.hold(hash);
    try {
      yield* super.chunks(hash, list);
    } finally {
      release();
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

  #describeLoose(hash: Hash): Description | undefined {
    const staged = this.#staged.get(hash);
    if (staged) return { encoding: staged.encoding, size: staged.size, stored: staged.data.length };
    const sql = "SELECT encoding, size, length(data) AS stored FROM objects WHERE hash = ?";
    return this.#database.get<Description>(sql, key(hash));
  }

  #sink(replace: boolean | undefined): Sink {
    const has = (hash: Hash): boolean =>
      replace === undefined ? this.hasIntact(hash) : !replace && isSurely(() => this.has(hash));
    return { has, encode, keep: (hash, encoded) => this.stage(hash, encoded) };
  }
}

function key(hash: Hash): Buffer {
  return Buffer.from(hash, "hex");
}
