import { isAscii } from "node:buffer";
import { createRequire } from "node:module";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Hash } from "@respool/model";

export const RAW = 0;
/** One LZ4 block, after its size in four bytes. */
export const LZ4 = 1;
/** `data` lists the hashes of index pages. Each page is an object that lists the hashes of chunks. */
export const CHUNKED = 2;
/** Only in packs: several objects, some as deltas, compressed together. */
export const GROUP = 3;
export const BROTLI = 4;

const HASH_BYTES = 32;
/** Most tree nodes are smaller, and they are mostly hashes. */
const WORTH_COMPRESSING = 1536;

/** An object as the store keeps it. */
export interface Encoded {
  encoding: number;
  size: number;
  data: Uint8Array;
}

let loadedLz4: typeof import("lz4-napi") | undefined;

/** Loaded on first use, which keeps it out of the daemon's start. */
function lz4(): typeof import("lz4-napi") {
  loadedLz4 ??= createRequire(import.meta.url)("lz4-napi") as typeof import("lz4-napi");
  return loadedLz4;
}

/** Someone is waiting, so speed comes first. gc compresses it properly later. */
export function encode(content: Buffer): Encoded {
  const size = content.length;
  if (size < WORTH_COMPRESSING) return { encoding: RAW, size, data: content };
  const data = lz4().compressSync(content);
  // LZ4 finds only repeats, and base64 has none.
  if (data.length > 0.95 * size && isAscii(content)) {
    const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_SIZE_HINT]: size };
    return { encoding: BROTLI, size, data: brotliCompressSync(content, { params, chunkSize: size + 64 }) };
  }
  return data.length < size ? { encoding: LZ4, size, data } : { encoding: RAW, size, data: content };
}

/** The content of an object that is not chunked. Never yields more than its stated size. */
export function decode({ encoding, size, data }: Encoded): Buffer {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (encoding === RAW) return bytes;
  if (encoding === BROTLI) return brotliDecompressSync(data, { maxOutputLength: size, chunkSize: size + 64 });
  if (encoding === LZ4) {
    if (bytes.readUInt32LE() !== size) throw new RangeError("the block has another size");
    return lz4().uncompressSync(bytes);
  }
  throw new RangeError(`unknown encoding ${encoding}`);
}

/** Whether it is a list of pages. A damaged row may say so, and hold anything. */
export function isList({ encoding, data }: Encoded): boolean {
  return encoding === CHUNKED && data instanceof Uint8Array && data.length > 0 && data.length % HASH_BYTES === 0;
}

export function packHashes(hashes: readonly Hash[]): Buffer {
  return Buffer.from(hashes.join(""), "hex");
}

export function unpackHashes(data: Uint8Array): Hash[] {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  return Array.from({ length: Math.ceil(bytes.length / HASH_BYTES) }, (_, index) =>
    bytes.toString("hex", index * HASH_BYTES, (index + 1) * HASH_BYTES),
  );
}
