import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync, type Stats } from "node:fs";
import { systemCode, type Version } from "@respool/model";
import type { ObjectStore, Work } from "@respool/store";
import { MAX_WHOLE_OBJECT } from "@respool/store/packs";
import { isAbsence, isDenial, lstatOrNull } from "../disk.ts";

const BLOCK = 1024 * 1024;
const ATTEMPTS = 3;
/** Never follow a link, and never wait on a pipe that took the file's place. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const UNREADABLE = "unreadable";

/** What is at a path. `stats` were taken before the bytes were read. */
export type Found =
  | { kind: "absent" }
  | { kind: "folder"; stats: Stats }
  | { kind: "entry"; entry: Version; stats: Stats }
  | { kind: "skipped"; reason: string };

export interface Reader {
  objects: ObjectStore;
  maxFileSize: number;
  work: Work;
  /** Store the content even if the store claims to have it. */
  replace?: boolean;
}

/** The part of a `Reader` that reads a plain file, which a thread can have too. */
export interface FileReader extends Pick<Reader, "maxFileSize" | "replace"> {
  objects: Pick<ObjectStore, "put" | "writer">;
  work: Pick<Work, "advance">;
  /** Room for any whole object, to be used again and again, where `objects` copies what it keeps. */
  spare?: Buffer;
}

/** What is remembered of a file's stat. */
export type Stat = Pick<Stats, "size" | "mtimeMs" | "ctimeMs" | "ino" | "mode">;

export function modeOf(stats: Stats): number {
  return stats.mode & 0o777;
}

/** Whether the content and mode are, as far as a stat can tell, the same. A new hard link changes neither. */
export function sameStats(a: Stat, b: Stat): boolean {
  return a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.mode === b.mode;
}

/** Whether nothing at all was done to a file between two stats. */
export function sameReading(a: Stat, b: Stat): boolean {
  return sameStats(a, b) && a.ctimeMs === b.ctimeMs;
}

/** Reads whatever is at `file` now, and stores its bytes. A file that changes meanwhile is read again. */
export async function readEntry(reader: Reader, file: string, known?: Stats): Promise<Found> {
  for (let attempt = 1; ; attempt++) {
    try {
      const stats = (attempt === 1 && known) || lstatOrNull(file);
      if (!stats) return { kind: "absent" };
      if (stats.isDirectory()) return { kind: "folder", stats };
      if (stats.isSymbolicLink()) return readLink(file, stats);
      const reason = whySkipped(stats, reader.maxFileSize);
      if (reason) return { kind: "skipped", reason };
      const found = await readFile(reader, file, attempt === ATTEMPTS);
      if (found) return found;
    } catch (error) {
      if (isAbsence(error)) return { kind: "absent" };
      if (isDenial(error)) return { kind: "skipped", reason: UNREADABLE };
      const swapped = systemCode(error) === "ELOOP" || systemCode(error) === "EINVAL";
      if (!swapped || attempt === ATTEMPTS) throw error;
    }
  }
}

export function whySkipped(stats: Stats, maxFileSize: number): string | undefined {
  if (!stats.isFile()) return stats.isSocket() ? "a socket" : stats.isFIFO() ? "a pipe" : "a device";
  if (stats.size > maxFileSize) return `too large: ${stats.size} bytes, over the size limit of ${maxFileSize}`;
  return undefined;
}

function readLink(file: string, stats: Stats): Found {
  const target = readlinkSync(file, "buffer");
  if (!isUtf8(target)) return { kind: "skipped", reason: "its target is not UTF-8" };
  return { kind: "entry", entry: { type: "symlink", target: target.toString() }, stats };
}

/** `undefined` if the file changed while it was read, unless this is the `last` try: a busy log never holds still. */
export async function readFile(
  { objects, maxFileSize, work, replace, spare }: FileReader,
  file: string,
  last: boolean,
): Promise<Found | undefined> {
  const fd = openSync(file, READ_FLAGS);
  try {
    const stats = fstatSync(fd);
    const reason = whySkipped(stats, maxFileSize);
    if (reason) return last ? { kind: "skipped", reason } : undefined;

    let stored: { hash: string; size: number };
    if (stats.size <= MAX_WHOLE_OBJECT) {
      const content = readBlock(fd, stats.size, spare);
      stored = { hash: objects.put(content, replace), size: content.length };
      await work.advance(0, content.length);
    } else {
      const writer = objects.writer(replace);
      for (let left = stats.size; left > 0; left -= BLOCK) {
        const block = readBlock(fd, Math.min(BLOCK, left));
        writer.write(block);
        await work.advance(0, block.length);
      }
      stored = writer.end();
    }
    if (!last && !sameStats(stats, fstatSync(fd))) return undefined;
    return { kind: "entry", entry: { type: "file", ...stored, mode: modeOf(stats) }, stats };
  } finally {
    closeSync(fd);
  }
}

/** Shorter than `length` only at the end of the file. */
export function readBlock(fd: number, length: number, block: Buffer = Buffer.allocUnsafe(length)): Buffer {
  let filled = 0;
  for (let read = 1; read > 0 && filled < length; filled += read)
    read = readSync(fd, block, filled, length - filled, null);
  return block.subarray(0, filled);
}
