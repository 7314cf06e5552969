import { createHash } from "node:crypto";

const MIN_CHUNK = 12 * 1024;
const MAX_CHUNK = 128 * 1024;
/** A cut falls where the top 13 bits of the rolling hash are zero: about every 8 KB past the minimum. */
const CUT_SHIFT = 32 - 13;

const GEAR = Int32Array.from({ length: 256 }, (_, byte) =>
  createHash("sha256").update(Uint8Array.of(byte)).digest().readInt32BE(),
);

/** Cuts a stream where its content says to (a gear hash), so an edit changes only the chunks that it touches. */
export class Chunker {
  #rest: Buffer = Buffer.alloc(0);

  /** The chunks that are complete once `bytes` follow. They share memory with `bytes`. */
  *write(bytes: Buffer): Generator<Buffer> {
    this.#rest = this.#rest.length === 0 ? bytes : Buffer.concat([this.#rest, bytes]);
    while (this.#rest.length >= MAX_CHUNK) yield this.#cut();
  }

  *end(): Generator<Buffer> {
    while (this.#rest.length > 0) yield this.#cut();
  }

  #cut(): Buffer {
    const bytes = this.#rest;
    const limit = Math.min(bytes.length, MAX_CHUNK);
    let end = Math.min(MIN_CHUNK, limit);
    for (let hash = -1; end < limit && hash >>> CUT_SHIFT !== 0; end++) {
      hash = ((hash << 1) + (GEAR[bytes[end] as number] as number)) | 0;
    }
    this.#rest = bytes.subarray(end);
    return bytes.subarray(0, end);
  }
}
