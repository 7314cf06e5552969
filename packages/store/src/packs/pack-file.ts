import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { Hash } from "@respool/model";

export const PACK_MAGIC = Buffer.from("RSPLPAK1");
/** Before each record: its encoding and its length. With these a pack can be read without its index. */
export const RECORD_HEADER = 5;

const KEY = 4;
const REST_OF_HASH = 28;
const [OFFSET_AT, SIZE_AT, MEMBER_AT, ENCODING_AT, STORED_AT, ENTRY] = [28, 32, 37, 39, 40, 43];
const [COUNT_AT, MAGIC_AT, FOOTER] = [4, 8, 8 + PACK_MAGIC.length];

/** Where a pack keeps an object. */
export interface PackEntry {
  /** Where its record starts. */
  offset: number;
  encoding: number;
  size: number;
  /** Its number in the record, if that is a group. */
  member: number;
  /** Its share of the record's bytes. */
  stored: number;
}

/** What ends a pack: the first bytes of each hash in order, an entry for each, a checksum, their number, and the magic. */
export function packIndex(entries: ReadonlyMap<Hash, PackEntry>): Buffer {
  const count = entries.size;
  const index = Buffer.alloc(count * (KEY + ENTRY) + FOOTER);
  for (const [rank, hash] of [...entries.keys()].sort().entries()) {
    const { offset, size, member, encoding, stored } = entries.get(hash) as PackEntry;
    const at = count * KEY + rank * ENTRY;
    index.write(hash, rank * KEY, KEY, "hex");
    index.write(hash.slice(2 * KEY), at, "hex");
    index.writeUInt32BE(offset, at + OFFSET_AT);
    index.writeUIntBE(size, at + SIZE_AT, 5);
    index.writeUInt16BE(member, at + MEMBER_AT);
    index.writeUInt8(encoding, at + ENCODING_AT);
    index.writeUIntBE(stored, at + STORED_AT, 3);
  }
  const footer = index.subarray(-FOOTER);
  footer.writeUInt32BE(checksumOf(index.subarray(0, -FOOTER)));
  footer.writeUInt32BE(count, COUNT_AT);
  PACK_MAGIC.copy(footer, MAGIC_AT);
  return index;
}

/** The first bytes of a hash, by which a pack is searched. */
export function keyOf(hash: Hash): number {
  return Number.parseInt(hash.slice(0, 2 * KEY), 16);
}

/** The file is not a whole pack. */
export class BrokenPack extends Error {}

/** One finished pack. It keeps four bytes an object in memory, so looking for an object that it lacks reads nothing. */
export class PackFile {
  readonly path: string;
  readonly #opened: (pack: PackFile) => void;
  readonly #keys: DataView;
  readonly #count: number;
  readonly #entriesAt: number;
  #fd: number | undefined;

  /** `opened` hears each time that it takes a file descriptor. */
  constructor(path: string, opened: (pack: PackFile) => void = () => {}) {
    this.path = path;
    this.#opened = opened;
    try {
      const footerAt = fstatSync(this.#open()).size - FOOTER;
      const footer = this.#read(footerAt, FOOTER);
      if (!footer.subarray(MAGIC_AT).equals(PACK_MAGIC)) throw new BrokenPack(`${path} has no index`);
      this.#count = footer.readUInt32BE(COUNT_AT);
      this.#entriesAt = footerAt - this.#count * ENTRY;
      const keys = this.#read(this.#entriesAt - this.#count * KEY, this.#count * KEY);
      this.#keys = new DataView(keys.buffer, keys.byteOffset, keys.length);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  find(hash: Hash, key = keyOf(hash)): PackEntry | undefined {
    const keys = this.#keys;
    let low = 0;
    for (let high = this.#count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (keys.getUint32(middle * KEY) < key) low = middle + 1;
      else high = middle;
    }
    for (; low < this.#count && keys.getUint32(low * KEY) === key; low++) {
      const bytes = this.#read(this.#entriesAt + low * ENTRY, ENTRY);
      if (hash.slice(2 * KEY) === bytes.toString("hex", 0, REST_OF_HASH)) return entryIn(bytes, 0);
    }
    return undefined;
  }

  record({ offset }: PackEntry): Buffer {
    const length = this.#read(offset, RECORD_HEADER).readUInt32BE(1);
    if (offset + length > this.#entriesAt) throw new BrokenPack(`a record runs past the end of ${this.path}`);
    return this.#read(offset + RECORD_HEADER, length);
  }

  /** Whether the index is as it was written. If not, it may hide objects, though those that it finds can be read. */
  isIndexSound(): boolean {
    const length = this.#count * (KEY + ENTRY);
    const index = this.#read(this.#entriesAt - this.#count * KEY, length + FOOTER);
    return checksumOf(index.subarray(0, length)) === index.readUInt32BE(length);
  }

  /** Every object, in the order of their hashes. */
  *entries(): Generator<[Hash, PackEntry]> {
    const keys = Buffer.from(this.#keys.buffer, this.#keys.byteOffset, this.#keys.byteLength);
    const all = this.#read(this.#entriesAt, this.#count * ENTRY);
    for (let rank = 0; rank < this.#count; rank++) {
      const at = rank * ENTRY;
      const hex = keys.toString("hex", rank * KEY, (rank + 1) * KEY) + all.toString("hex", at, at + REST_OF_HASH);
      yield [hex, entryIn(all, at)];
    }
  }

  /** Gives up the file descriptor. The next read takes another. */
  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #open(): number {
    if (this.#fd !== undefined) return this.#fd;
    const fd = openSync(this.path, "r");
    this.#fd = fd;
    this.#opened(this);
    return fd;
  }

  #read(position: number, length: number): Buffer {
    if (position < 0) throw new BrokenPack(`${this.path} is cut short`);
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0; filled < length; ) {
      const read = readSync(this.#open(), bytes, filled, length - filled, position + filled);
      if (read === 0) throw new BrokenPack(`${this.path} is cut short`);
      filled += read;
    }
    return bytes;
  }
}

/** It starts from 1, so that a footer of zeros does not pass for that of an empty index. */
function checksumOf(index: Buffer): number {
  return crc32(index, 1);
}

function entryIn(bytes: Buffer, at: number): PackEntry {
  return {
    offset: bytes.readUInt32BE(at + OFFSET_AT),
    size: bytes.readUIntBE(at + SIZE_AT, 5),
    member: bytes.readUInt16BE(at + MEMBER_AT),
    encoding: bytes.readUInt8(at + ENCODING_AT),
    stored: bytes.readUIntBE(at + STORED_AT, 3),
  };
}
