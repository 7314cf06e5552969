import { randomBytes } from "node:crypto";
import { closeSync, fdatasync, fsync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type Hash, systemCode } from "@respool/model";
import { syncFolder } from "../durable.ts";
import { PACK_MAGIC, type PackEntry, packIndex, RECORD_HEADER } from "./pack-file.ts";
import type { PackList } from "./pack-set.ts";

const BUFFER = 1024 * 1024;
/** A pack goes to disk as it grows, since a commit would wait behind one large sync. */
const SYNC_EVERY = 2 * BUFFER;

/** A finished pack, which is on disk. */
export interface NewPack {
  name: string;
  bytes: number;
}

/** An object in a record. Several share the record's bytes by their `weight`. */
export interface Appended {
  hash: Hash;
  size: number;
  weight: number;
}

/** One pack file as it is written. */
export class PackOutput {
  /** How much has been appended. */
  bytes = PACK_MAGIC.length;
  readonly #dir: string;
  readonly #name: string;
  readonly #fd: number;
  readonly #entries = new Map<Hash, PackEntry>();
  readonly #buffer = Buffer.allocUnsafe(BUFFER);
  #filled = PACK_MAGIC.copy(this.#buffer);
  #unsynced = 0;
  #syncs = Promise.resolve();

  constructor({ dir, prefix, refusal }: PackList) {
    if (refusal) throw new Error(refusal);
    this.#dir = dir;
    this.#name = `${prefix}${randomBytes(4).toString("hex")}.pack`;
    try {
      mkdirSync(dir, 0o700);
    } catch (error) {
      // With `recursive`, Node would report a full disk as a missing folder.
      if (systemCode(error) !== "EEXIST") throw error;
    }
    this.#fd = openSync(join(dir, this.#name), "wx", 0o600);
  }

  /** Appends one record, which holds these objects in this order. */
  append(encoding: number, data: Uint8Array, objects: readonly Appended[]): void {
    const perWeight = data.length / (objects.reduce((sum, { weight }) => sum + weight, 0) || 1);
    for (const [member, { hash, size, weight }] of objects.entries())
      this.#entries.set(hash, { offset: this.bytes, encoding, size, member, stored: Math.round(weight * perWeight) });
    const header = Buffer.allocUnsafe(RECORD_HEADER);
    header.writeUInt32BE(data.length, header.writeUInt8(encoding));
    this.#add(header);
    this.#add(data);
  }

  /** Ends the pack, and waits until it is on disk under its name. */
  async finish(): Promise<NewPack> {
    try {
      this.#add(packIndex(this.#entries));
      this.#drain();
      await this.#syncs;
      await promisify(fsync)(this.#fd);
    } finally {
      await this.#syncs.catch(() => {});
      closeSync(this.#fd);
    }
    const syncs = [syncFolder(this.#dir), syncFolder(dirname(this.#dir))];
    // A failure ends the thread, which would leave the other folder open.
    await Promise.allSettled(syncs);
    await Promise.all(syncs);
    return { name: this.#name, bytes: this.bytes };
  }

  /** Closes the file unfinished. It is then a leftover. */
  abandon(): void {
    this.#syncs.finally(() => closeSync(this.#fd)).catch(() => {});
  }

  #add(bytes: Uint8Array): void {
    this.bytes += bytes.length;
    if (this.#filled + bytes.length > BUFFER) this.#drain();
    if (bytes.length > BUFFER) this.#write(bytes);
    else {
      this.#buffer.set(bytes, this.#filled);
      this.#filled += bytes.length;
    }
  }

  #drain(): void {
    this.#write(this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }

  #write(bytes: Uint8Array): void {
    for (let written = 0; written < bytes.length; ) written += writeSync(this.#fd, bytes, written);
    this.#unsynced += bytes.length;
    if (this.#unsynced < SYNC_EVERY) return;
    this.#unsynced = 0;
    this.#syncs = this.#syncs.then(() => promisify(fdatasync)(this.#fd));
    // `finish` reports a failure.
    this.#syncs.catch(() => {});
  }
}
