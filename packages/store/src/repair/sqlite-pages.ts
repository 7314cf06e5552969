import { closeSync, existsSync, fstatSync, openSync } from "node:fs";
import { readAt } from "./pack-records.ts";

/** Every store is made with this page size, so a header that says otherwise is damaged. */
export const PAGE_SIZE = 2048;
export const FILE_HEADER = 100;
const [LOG_HEADER, FRAME_HEADER] = [32, 24];
const LOG_MAGIC = 0x377f0682;
const MAP_ENTRY = 5;
const PAGES_PER_MAP = Math.floor(PAGE_SIZE / MAP_ENTRY) + 1;

/** What SQLite's pointer map says that a page is. */
export const [FREE_PAGE, INNER_PAGE] = [2, 5];

/**
 * The pages of a SQLite file, read without SQLite, with the commits in its write-ahead log applied. Nobody may have the
 * file open, in this process least of all: closing it here would drop their locks.
 */
export class Pages {
  readonly count: number;
  readonly #file: number;
  readonly #log: number | undefined;
  /** By page: where the log has its last committed version. */
  readonly #frames = new Map<number, number>();
  #map: { number: number; bytes: Buffer } | undefined;

  constructor(path: string) {
    this.#file = openSync(path, "r");
    this.#log = existsSync(`${path}-wal`) ? openSync(`${path}-wal`, "r") : undefined;
    const committed = this.#log === undefined ? 0 : this.#readLog(this.#log);
    this.count = committed || Math.ceil(fstatSync(this.#file).size / PAGE_SIZE);
  }

  /** Pages count from 1. One that is not there is all zeros. */
  read(page: number): Buffer {
    const frame = this.#frames.get(page);
    if (frame !== undefined && this.#log !== undefined) return readAt(this.#log, frame, PAGE_SIZE);
    return page >= 1 && page <= this.count
      ? readAt(this.#file, (page - 1) * PAGE_SIZE, PAGE_SIZE)
      : Buffer.alloc(PAGE_SIZE);
  }

  /** A file that gives space back by steps keeps a second record of each page's parent. */
  entryOf(page: number): { type: number; parent: number } {
    const number = Math.floor((page - 2) / PAGES_PER_MAP) * PAGES_PER_MAP + 2;
    if (page <= 2 || page === number) return { type: 0, parent: 0 };
    if (this.#map?.number !== number) this.#map = { number, bytes: this.read(number) };
    const at = (page - number - 1) * MAP_ENTRY;
    return { type: this.#map.bytes.readUInt8(at), parent: this.#map.bytes.readUInt32BE(at + 1) };
  }

  close(): void {
    closeSync(this.#file);
    if (this.#log !== undefined) closeSync(this.#log);
  }

  /**
   * Takes frames for as long as their running checksum holds. Gives the number of pages at the last commit. An I/O error
   * is thrown, since zeros would pass for the end of the log.
   */
  #readLog(log: number): number {
    const header = readAt(log, 0, LOG_HEADER, true);
    if (header.readUInt32BE() >>> 1 !== LOG_MAGIC >>> 1) return 0;
    const wordAt = (bytes: Buffer, at: number): number =>
      header.readUInt32BE() & 1 ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at);
    let [first, second, count] = [header.readUInt32BE(24), header.readUInt32BE(28), 0];
    const uncommitted: [page: number, at: number][] = [];
    const { size } = fstatSync(log);
    for (let at = LOG_HEADER; at + FRAME_HEADER + PAGE_SIZE <= size; at += FRAME_HEADER + PAGE_SIZE) {
      const frame = readAt(log, at, FRAME_HEADER + PAGE_SIZE, true);
      for (let word = 0; word < frame.length; word += word === 0 ? FRAME_HEADER : 8) {
        first = (first + wordAt(frame, word) + second) >>> 0;
        second = (second + wordAt(frame, word + 4) + first) >>> 0;
      }
      const isSalted = frame.subarray(8, 16).equals(header.subarray(16, 24));
      if (!isSalted || frame.readUInt32BE(16) !== first || frame.readUInt32BE(20) !== second) break;
      uncommitted.push([frame.readUInt32BE(), at + FRAME_HEADER]);
      if (frame.readUInt32BE(4) === 0) continue;
      count = frame.readUInt32BE(4);
      for (const [page, offset] of uncommitted.splice(0)) this.#frames.set(page, offset);
    }
    return count;
  }
}
