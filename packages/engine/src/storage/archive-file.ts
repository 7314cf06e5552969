import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { LIMITS, messageOf, RespoolError, systemCode } from "@respool/model";
import type { Work } from "@respool/store";

const ARCHIVE_FORMAT = 1;
const MAGIC = /^respool archive (\d{1,9})\n/;
const MAGIC_LINE = Buffer.from(`respool archive ${ARCHIVE_FORMAT}\n`);
/** A record starts with its kind's letter and the length of what follows. */
export const HEAD_BYTES = 5;
/** A block may end with an op, which can be as long as a frame from a peer. */
export const MAX_RECORD: number = LIMITS.archiveRecord;
const BLOCK = 1024 * 1024;
const END = "E";

export interface ArchiveRecord {
  kind: string;
  data: Buffer;
}

/** Writes records to an open file, and ends them with a checksum. Gives the file's length. */
export async function writeRecords(file: FileHandle, records: AsyncIterable<ArchiveRecord>): Promise<number> {
  const sum = createHash("sha256");
  const pending: Buffer[] = [];
  let [written, length] = [0, 0];
  const add = (...pieces: Buffer[]): void => {
    for (const piece of pieces) {
      sum.update(piece);
      pending.push(piece);
      length += piece.length;
    }
  };
  add(MAGIC_LINE);
  for await (const { kind, data } of records) {
    add(headOf(kind, data.length), data);
    if (length - written < BLOCK) continue;
    await file.writeFile(Buffer.concat(pending.splice(0)));
    written = length;
  }
  const digest = sum.copy().digest();
  add(headOf(END, digest.length), digest);
  await file.writeFile(Buffer.concat(pending));
  return length;
}

export function headOf(kind: string, length: number): Buffer {
  const head = Buffer.alloc(HEAD_BYTES, kind);
  head.writeUInt32BE(length, 1);
  return head;
}

/** The records of an archive. It throws, at the latest after the last one, unless the file is whole. */
export async function* readRecords(path: string, work: Work): AsyncGenerator<ArchiveRecord> {
  // Without the flag, opening a pipe would wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(unreadable(path));
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new RespoolError("BAD_PATH", `${path} is not a file.`, NAME_ONE);
    const sum = createHash("sha256");
    let [buffered, offset] = [Buffer.alloc(0), 0];
    const fill = async (length: number): Promise<void> => {
      while (buffered.length < length && offset < stats.size) {
        const block = Buffer.allocUnsafe(Math.min(stats.size - offset, Math.max(BLOCK, length)));
        const { bytesRead } = await file.read(block, 0, block.length, offset).catch(unreadable(path));
        if (bytesRead === 0) return;
        offset += bytesRead;
        buffered = Buffer.concat([buffered, block.subarray(0, bytesRead)]);
      }
    };
    const take = async (length: number): Promise<Buffer> => {
      if (buffered.length < length) await fill(length);
      if (buffered.length < length) throw damagedArchive(path, "it is cut short");
      const taken = buffered.subarray(0, length);
      buffered = buffered.subarray(length);
      return taken;
    };

    await fill(MAGIC_LINE.length);
    requireKnownFormat(path, buffered.toString("latin1", 0, 32));
    sum.update(await take(MAGIC_LINE.length));
    for (;;) {
      const head = await take(HEAD_BYTES);
      const [kind, length] = [head.toString("latin1", 0, 1), head.readUInt32BE(1)];
      if (length > MAX_RECORD) throw damagedArchive(path, "a record has an impossible length");
      const data = await take(length);
      if (kind === END) {
        if (!sum.digest().equals(data)) throw damagedArchive(path, "it does not match its checksum");
        if (buffered.length > 0 || offset < stats.size) throw damagedArchive(path, "something follows its end");
        return;
      }
      sum.update(head).update(data);
      yield { kind, data };
      await work.advance(0, HEAD_BYTES + length);
    }
  } finally {
    await file.close();
  }
}

const NAME_ONE = "Name a file that `respool sessions archive` wrote.";

function requireKnownFormat(path: string, start: string): void {
  const format = Number(MAGIC.exec(start)?.[1]);
  if (format === ARCHIVE_FORMAT) return;
  if (!(format > ARCHIVE_FORMAT)) throw new RespoolError("BAD_ARCHIVE", `${path} is not a Respool archive.`, NAME_ONE);
  const message = `${path} has archive format ${format}; this Respool reads up to ${ARCHIVE_FORMAT}.`;
  throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool.");
}

export function damagedArchive(path: string, reason: string, cause?: unknown): RespoolError {
  const message = `The archive ${path} is damaged: ${reason}.`;
  return new RespoolError("BAD_ARCHIVE", message, "Use another copy of it, or archive the session again.", { cause });
}

function unreadable(path: string): (cause: unknown) => never {
  return (cause) => {
    if (systemCode(cause) === "ENOENT" || systemCode(cause) === "ENOTDIR")
      throw new RespoolError("BAD_PATH", `There is no file ${path}.`, NAME_ONE, { cause });
    const message = `Cannot read ${path}: ${messageOf(cause)}.`;
    throw new RespoolError("READ_FAILED", message, "Check its permissions.", { cause });
  };
}
