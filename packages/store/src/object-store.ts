import { createHash } from "node:crypto";
import { type Hash, hashOf, MissingObject, type Objects, RespoolError } from "@respool/model";
import { Chunker } from "./chunker.ts";
import type { Database } from "./database.ts";
import { CHUNKED, decode, type Encoded, encode, packHashes, unpackHashes } from "./object-codec.ts";

/** Larger content is stored in chunks, and never needs to be in memory at once. */
export const MAX_WHOLE_OBJECT = 256 * 1024;
/** Staged objects are written early past this size, which bounds memory. */
const MAX_STAGED_BYTES = 2 * 1024 * 1024;
const STAGED_OVERHEAD = 256;

/** Takes large content piece by piece. */
export interface ObjectWriter {
  /** `bytes` must not be changed afterwards. */
  write(bytes: Buffer): void;
  /** Ends a chunk here, whatever the content says. */
  cut(): void;
  end(): { hash: Hash; size: number };
}

/**
 * Content by hash. New objects wait in memory and join the next transaction, so an op and its objects cost one commit.
 * Every read is checked against its hash.
 */
export class ObjectStore implements Objects {
  readonly #database: Database;
  readonly #staged = new Map<Hash, Encoded>();
  #stagedBytes = 0;

  constructor(database: Database) {
    this.#database = database;
  }

  has(hash: Hash): boolean {
    return (
      this.#staged.has(hash) || this.#database.get("SELECT 1 FROM objects WHERE hash = ?", key(hash)) !== undefined
    );
  }

  size(hash: Hash): number {
    const row =
      this.#staged.get(hash) ?? this.#database.get<Encoded>("SELECT size FROM objects WHERE hash = ?", key(hash));
    if (!row) throw new MissingObject(hash);
    return row.size;
  }

  get(hash: Hash): Buffer {
    const pieces = [...this.stream(hash)];
    return pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
  }

  *stream(hash: Hash): Generator<Buffer> {
    const encoded = this.encoded(hash);
    if (encoded.encoding !== CHUNKED) {
      yield checked(hash, encoded);
      return;
    }
    const whole = createHash("sha256");
    for (const page of unpackHashes(encoded.data)) {
      for (const chunk of unpackHashes(this.get(page))) {
        const content = this.get(chunk);
        whole.update(content);
        yield content;
      }
    }
    if (whole.digest("hex") !== hash) throw damaged(hash);
  }

  encoded(hash: Hash): Encoded {
    const sql = "SELECT encoding, size, data FROM objects WHERE hash = ?";
    const encoded = this.#staged.get(hash) ?? this.#database.get<Encoded>(sql, key(hash));
    if (!encoded) throw new MissingObject(hash);
    return encoded;
  }

  /** The pages and chunks that an object is made of. */
  *parts(hash: Hash): Generator<Hash> {
    const sql = `SELECT encoding, data FROM objects WHERE hash = ? AND encoding = ${CHUNKED}`;
    const encoded = this.#staged.get(hash) ?? this.#database.get<Encoded>(sql, key(hash));
    for (const page of encoded?.encoding === CHUNKED ? unpackHashes(encoded.data) : []) {
      yield page;
      yield* unpackHashes(this.get(page));
    }
  }

  /** Whether the whole object can be read back. */
  isIntact(hash: Hash): boolean {
    try {
      for (const _ of this.stream(hash));
      return true;
    } catch (error) {
      if (error instanceof RespoolError && (error.code === "OBJECT_MISSING" || error.code === "STORE_DAMAGED"))
        return false;
      throw error;
    }
  }

  /** With `replace`, the content is written even if the store claims to have it, which mends a damaged copy. */
  put(content: Buffer, replace = false): Hash {
    const hash = hashOf(content);
    if (!replace && this.has(hash)) return hash;
    if (content.length <= MAX_WHOLE_OBJECT) this.stage(hash, encode(content));
    else {
      const writer = this.writer(replace);
      writer.write(content);
      writer.end();
    }
    return hash;
  }

  /** An object's name is the hash of its whole content, however it was cut. */
  writer(replace = false): ObjectWriter {
    const [chunker, whole] = [new Chunker(), createHash("sha256")];
    const pages: Hash[] = [];
    let page: Hash[] = [];
    let size = 0;
    const endPage = (): void => {
      if (page.length > 0) pages.push(this.put(packHashes(page), replace));
      page = [];
    };
    const add = (chunks: Iterable<Buffer>): void => {
      for (const chunk of chunks) {
        const hash = this.put(chunk, replace);
        // Pages also end by content, one chunk in 64, so an edit rewrites one page.
        if (page.push(hash) === 1024 || hash < "04") endPage();
      }
    };
    return {
      write: (bytes) => {
        whole.update(bytes);
        size += bytes.length;
        add(chunker.write(bytes));
      },
      cut: () => add(chunker.end()),
      end: () => {
        add(chunker.end());
        const hash = whole.digest("hex");
        const isOneChunk = pages.length === 0 && page[0] === hash;
        if (size === 0) this.put(Buffer.alloc(0), replace);
        else if (!isOneChunk) {
          endPage();
          if (replace || !this.has(hash)) this.stage(hash, { encoding: CHUNKED, size, data: packHashes(pages) });
        }
        return { hash, size };
      },
    };
  }

  /** Adds an object that the caller has encoded, and vouches for. */
  stage(hash: Hash, encoded: Encoded): void {
    if (this.#stagedBytes > MAX_STAGED_BYTES && !this.#database.inTransaction) {
      this.#database.transaction(() => this.flush(), false);
    }
    this.#staged.set(hash, encoded);
    this.#stagedBytes += encoded.data.length + STAGED_OVERHEAD;
  }

  /** Writes the staged objects in the open transaction. If that fails they stay staged. */
  flush(): void {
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

  /** The hash of every object on disk, read a page at a time. */
  *hashes(): Generator<Hash> {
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
}

function key(hash: Hash): Buffer {
  return Buffer.from(hash, "hex");
}

/** Decodes an object that is not chunked, and holds it to its hash. */
export function checked(hash: Hash, encoded: Encoded): Buffer {
  let content: Buffer;
  try {
    content = decode(encoded);
  } catch (cause) {
    throw damaged(hash, cause);
  }
  if (content.length !== encoded.size || hashOf(content) !== hash) throw damaged(hash);
  return content;
}

function damaged(hash: Hash, cause?: unknown): RespoolError {
  const hint = "Run `respool verify` to see what else is affected.";
  return new RespoolError("STORE_DAMAGED", `Object ${hash} does not match its hash.`, hint, { cause });
}
