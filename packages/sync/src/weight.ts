import { inflateRawSync } from "node:zlib";
import { systemCode } from "@respool/model/errors";
import { LIMITS } from "@respool/model/limits";
import { Bytes } from "./bytes.ts";

const HASH_BYTES = 32;
/** A chunk starts with four magic bytes and four of a checksum, which Automerge checks. */
const CHUNK_HEAD = 8;
const [DOCUMENT, CHANGE, DEFLATED_CHANGE, BUNDLE] = [0, 1, 2, 3];
/** The low bits of a column's specification give its type, and the next says that it is deflated. */
const [GROUP, BOOLEAN, STRING, VALUE_LENGTHS, VALUES, DEFLATED] = [0, 4, 5, 6, 7, 8];
/** Automerge's own have 16 bytes, and 7 probes. Each change repeats its actor, and each hash takes every probe. */
const [MOST_ACTOR_BYTES, MOST_PROBES] = [64, 64];

export class Overweight extends Error {}

/**
 * What Automerge's bytes come to once inflated, and once their runs are written out. A few bytes can stand for
 * billions of operations, and Automerge sets no limit, so a peer's are weighed before it sees them.
 * Each method throws `Overweight` as soon as a limit is passed, and a `TypeError` for what is malformed.
 */
export class Weight {
  bytes = 0;
  rows = 0;
  /** Whether there was more than documents that were saved whole. */
  hasChanges = false;

  add(bytes: number, rows: number): this {
    this.bytes += bytes;
    this.rows += rows;
    if (this.bytes > LIMITS.inflatedChanges) throw tooLarge();
    if (this.rows > LIMITS.changeRows) throw new Overweight(`it holds over ${LIMITS.changeRows} operations`);
    return this;
  }

  /** Adds a sync message, and gives how many bytes of changes it has. */
  addMessage(message: Uint8Array): number {
    const bytes = new Bytes(message);
    bytes.byte();
    this.#addHashes(bytes);
    this.#addHashes(bytes);
    for (let left = this.#count(bytes); left > 0; left--) {
      this.#addHashes(bytes);
      const bloom = new Bytes(bytes.take(bytes.number()));
      if (bloom.left === 0) continue;
      const [entries, bitsEach, probes] = [bloom.number(), bloom.number(), bloom.number()];
      if (entries * bitsEach === 0 || probes > MOST_PROBES) throw new TypeError("its Bloom filter is malformed");
    }
    const before = this.bytes;
    for (let left = this.#count(bytes); left > 0; left--) this.addChunks(bytes.take(bytes.number()));
    return this.bytes - before;
  }

  /** Adds saved documents and changes, laid end to end. */
  addChunks(chunks: Uint8Array): this {
    for (const bytes = new Bytes(chunks); bytes.left > 0; ) {
      bytes.take(CHUNK_HEAD);
      const [type, stored] = [bytes.byte(), bytes.take(bytes.number())];
      const content = type === DEFLATED_CHANGE ? this.#inflate(stored) : stored;
      this.add(content.length, 0);
      this.hasChanges ||= type !== DOCUMENT;
      if (type === DOCUMENT) this.#addDocument(new Bytes(content));
      else if (type === CHANGE || type === DEFLATED_CHANGE) this.#addChange(new Bytes(content));
      else if (type === BUNDLE) this.#addBundle(new Bytes(content));
      else throw new TypeError(`it has a chunk of the unknown type ${type}`);
    }
    return this;
  }

  #addDocument(bytes: Bytes): void {
    this.#addActors(bytes);
    this.#addHashes(bytes);
    const [ofChanges, ofOperations] = [this.#columns(bytes), this.#columns(bytes)];
    this.#addTable(ofChanges, bytes);
    this.#addTable(ofOperations, bytes);
  }

  #addChange(bytes: Bytes): void {
    this.#addHashes(bytes);
    takeActor(bytes);
    // Its number, first operation and time, and then its message.
    for (let field = 0; field < 3; field++) bytes.number();
    bytes.take(bytes.number());
    this.#addActors(bytes);
    this.#addTable(this.#columns(bytes), bytes);
  }

  #addBundle(bytes: Bytes): void {
    this.#addHashes(bytes);
    this.#addActors(bytes);
    for (let table = 0; table < 2; table++) this.#addTable(this.#columns(bytes), bytes);
  }

  #addHashes(bytes: Bytes): void {
    bytes.take(this.#count(bytes) * HASH_BYTES);
  }

  #addActors(bytes: Bytes): void {
    for (let left = this.#count(bytes); left > 0; left--) takeActor(bytes);
  }

  #count(bytes: Bytes): number {
    const count = bytes.number();
    this.add(0, count);
    return count;
  }

  #columns(bytes: Bytes): [specification: number, length: number][] {
    const count = bytes.number();
    if (count > 128) throw new TypeError("it has too many columns");
    return Array.from({ length: count }, () => [bytes.number(), bytes.number()]);
  }

  /** A table has as many rows as its longest column. */
  #addTable(columns: [specification: number, length: number][], bytes: Bytes): void {
    let rows = 0;
    for (const [specification, length] of columns) {
      let data = bytes.take(length);
      if (specification % 16 >= DEFLATED) {
        data = this.#inflate(data);
        this.add(data.length, 0);
      }
      if (specification % 8 !== VALUES) rows = Math.max(rows, this.#rowsOf(specification % 8, new Bytes(data)));
    }
    this.add(0, rows);
  }

  /** A run is a count and one value, or minus a count and that many values, or zero and a count of nulls. */
  #rowsOf(type: number, bytes: Bytes): number {
    let [rows, members, valueBytes] = [0, 0, 0];
    while (bytes.left > 0) {
      const run = type === BOOLEAN ? 0 : bytes.number(true);
      rows += run === 0 ? bytes.number() : Math.abs(run);
      for (let left = run > 0 ? 1 : -run; left > 0; left--) {
        const [value, times] = [bytes.number(), Math.max(1, run)];
        if (type === GROUP) members += value * times;
        else if (type === VALUE_LENGTHS) valueBytes += Math.floor(value / 16) * times;
        else if (type === STRING) this.add(bytes.take(value).length * (times - 1), 0);
      }
    }
    if (valueBytes > LIMITS.inflatedChanges) throw tooLarge();
    return Math.max(rows, members);
  }

  #inflate(data: Uint8Array): Uint8Array {
    try {
      return inflateRawSync(data, { maxOutputLength: LIMITS.inflatedChanges - this.bytes + 1, chunkSize: 64 * 1024 });
    } catch (error) {
      throw systemCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : new TypeError("it does not inflate");
    }
  }
}

function takeActor(bytes: Bytes): void {
  if (bytes.take(bytes.number()).length > MOST_ACTOR_BYTES) throw new TypeError("an actor's id is too long");
}

function tooLarge(): Overweight {
  return new Overweight(`it inflates to over ${LIMITS.inflatedChanges / 2 ** 20} MiB`);
}
