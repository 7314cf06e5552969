import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { type Hash, systemCode } from "@respool/model";
import { BROTLI, CHUNKED, decode, type Encoded, GROUP, isList, LZ4 } from "../object-codec.ts";
import { MAX_WHOLE_OBJECT } from "../object-writer.ts";
import { Group } from "../packs/group.ts";
import { PACK_MAGIC, type PackEntry, PackFile, RECORD_HEADER } from "../packs/pack-file.ts";

/** A list of pages for the largest file is the longest record. */
const MAX_RECORD = 4 * 1024 * 1024;

/** What a record holds, unchecked: content, or a list of pages with the hash that the index gives it, if any. */
export type Recovered = { content: Buffer } | { list: Encoded; claimed?: Hash };

/**
 * All that can be decoded in a pack, whatever state it is in. Records are followed from one to the next, and the index,
 * where there is one, leads past a record whose header is damaged.
 */
export function* recordsOf(path: string): Generator<Recovered> {
  const entries = entriesByOffset(path);
  const fd = openSync(path, "r");
  try {
    const { size } = fstatSync(fd);
    /** Where records may start, the nearest last. The header or the index may be wrong, so both are followed. */
    const starts = [...new Set([PACK_MAGIC.length, ...entries.keys()])].sort((a, b) => b - a);
    for (let start = starts.pop(); start !== undefined && start + RECORD_HEADER <= size; start = starts.pop()) {
      const header = readAt(fd, start, RECORD_HEADER);
      const [stated, next] = [start + RECORD_HEADER + header.readUInt32BE(1), starts.at(-1)];
      const [claimed, entry] = entries.get(start) ?? [];
      for (const end of new Set([stated, next ?? stated])) {
        if (end > size || end - start > MAX_RECORD || end < start + RECORD_HEADER) continue;
        const data = readAt(fd, start + RECORD_HEADER, end - start - RECORD_HEADER);
        for (const encoding of new Set([header.readUInt8(), entry?.encoding ?? header.readUInt8()])) {
          const list = { encoding, size: entry?.size ?? 0, data };
          if (isList(list)) yield { list, claimed };
          else for (const content of contentsOf(encoding, data)) yield { content };
        }
      }
      const place = starts.findLastIndex((other) => other >= stated);
      const isSane = header.readUInt8() <= BROTLI && stated - start <= MAX_RECORD;
      if (isSane && starts[place] !== stated) starts.splice(place + 1, 0, stated);
    }
  } finally {
    closeSync(fd);
  }
}

function entriesByOffset(path: string): Map<number, [Hash, PackEntry]> {
  let file: PackFile | undefined;
  try {
    file = new PackFile(path);
    return new Map([...file.entries()].map(([hash, entry]) => [entry.offset, [hash, entry]]));
  } catch {
    return new Map();
  } finally {
    file?.close();
  }
}

export function* contentsOf(encoding: number, data: Buffer): Generator<Buffer> {
  if (encoding === CHUNKED) return;
  const group = encoding === GROUP ? attempt(() => new Group(data)) : undefined;
  const size = encoding === LZ4 && data.length >= 4 ? data.readUInt32LE() : MAX_WHOLE_OBJECT;
  for (let member = 0; member < (group?.count ?? 1); member++) {
    const content =
      size <= MAX_WHOLE_OBJECT && attempt(() => group?.content(member) ?? decode({ encoding, size, data }));
    if (content && content.length <= MAX_WHOLE_OBJECT) yield content;
  }
}

/** `undefined` if the bytes cannot be decoded. */
export function attempt<T>(decoding: () => T): T | undefined {
  try {
    return decoding();
  } catch {
    return undefined;
  }
}

/** What the disk cannot read comes as zeros, unless `isStrict`. */
export function readAt(fd: number, position: number, length: number, isStrict = false): Buffer {
  const bytes = Buffer.alloc(length);
  try {
    for (let filled = 0, read = 1; filled < length && read > 0; filled += read)
      read = readSync(fd, bytes, filled, length - filled, position + filled);
  } catch (error) {
    if (isStrict || systemCode(error) !== "EIO") throw error;
  }
  return bytes;
}
