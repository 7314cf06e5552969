import { createHash } from "node:crypto";
import { inflateRawSync } from "node:zlib";
import { type Hash, pushVarint } from "@respool/model";
import { CHUNKED, type Encoded, isLoss, type ObjectStore, unpackHashes } from "@respool/store";

const MAGIC = 0x856f4a83;
const [CHANGE, DEFLATED_CHANGE] = [1, 2];
const MAX_CHANGE = 256 * 1024 * 1024;

/** An object as a peer is sent it, or null if it is damaged here. A list of chunks must add up to its size. */
export function soundObject(objects: ObjectStore, hash: Hash): Encoded | null {
  try {
    const encoded = objects.encoded(hash);
    if (encoded.encoding !== CHUNKED) return encoded;
    let size = 0;
    for (const page of unpackHashes(encoded.data))
      for (const chunk of unpackHashes(objects.get(page))) size += objects.size(chunk);
    return size === encoded.size ? encoded : null;
  } catch (error) {
    if (isLoss(error)) return null;
    throw error;
  }
}

/**
 * A document's stored pieces as one run of bytes, or `undefined` unless each of Automerge's chunks in it matches its
 * checksum. Automerge itself would load the chunks before a bad one, and say nothing of the rest.
 */
export function soundDocument(pieces: readonly Uint8Array[]): Buffer | undefined {
  try {
    const bytes = Buffer.concat(pieces);
    for (let at = 0; at < bytes.length; ) at = endOfChunk(bytes, at);
    return bytes;
  } catch {
    return undefined;
  }
}

/** A chunk is the magic, four bytes of the hash of the rest, its type, its length, and its data. */
function endOfChunk(bytes: Buffer, start: number): number {
  let [at, length] = [start + 9, 0];
  for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
    byte = bytes.readUInt8(at++);
    length += (byte % 128) * scale;
  }
  let hashed = bytes.subarray(start + 8, at + length);
  if (hashed[0] === DEFLATED_CHANGE) {
    const data = inflateRawSync(bytes.subarray(at, at + length), { maxOutputLength: MAX_CHANGE });
    const head = [CHANGE];
    pushVarint(head, data.length);
    hashed = Buffer.concat([Uint8Array.from(head), data]);
  }
  const checksum = createHash("sha256").update(hashed).digest().readUInt32BE();
  if (bytes.readUInt32BE(start) === MAGIC && bytes.readUInt32BE(start + 4) === checksum) return at + length;
  throw new RangeError("a chunk does not match its checksum");
}
