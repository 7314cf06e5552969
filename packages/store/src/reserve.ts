import { randomBytes } from "node:crypto";
import { statfsSync, unlinkSync } from "node:fs";
import { appendFile, stat } from "node:fs/promises";
import { join } from "node:path";

const MB = 1024 * 1024;
/** Enough to copy all of SQLite's log back, after which that can be emptied too. */
const RESERVE = 20 * MB;
/** When it is taken back, this much stays free for recording. */
const LEFT_FREE = 4 * MB;
/** A small store on a roomy disk does without. */
const WORTH_IT = { storeOver: 1024 * MB, roomUnder: 1024 * MB };

/** The bytes that can still be written in `dir`. Where the system cannot say, writing will tell. */
export function roomIn(dir: string): number {
  try {
    const { bavail, bsize, blocks } = statfsSync(dir);
    return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

/** A file that only takes room, and is given up on a full disk: deleting anything from SQLite takes room too. */
export class Reserve {
  readonly #dir: string;
  readonly #file: string;
  #filling: Promise<void> | undefined;
  #wasSpent = false;
  #users = 0;

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = join(dir, "reserve");
  }

  /** Sets the room aside if it is worth it and can be spared, or takes back what is left of it. It never rejects. */
  keep(storeBytes: number): Promise<void> {
    const room = roomIn(this.#dir);
    const isWorthIt = storeBytes > WORTH_IT.storeOver || room < WORTH_IT.roomUnder;
    if (isWorthIt && this.#users === 0 && (this.#wasSpent || room > 2 * RESERVE)) {
      this.#filling ??= this.#fill(room - LEFT_FREE)
        .catch(() => {})
        .finally(() => (this.#filling = undefined));
    }
    return this.#filling ?? Promise.resolve();
  }

  /** Gives the room back if the disk is all but full, and says whether it is. */
  spend(): boolean {
    if (roomIn(this.#dir) >= RESERVE / 2) return false;
    try {
      unlinkSync(this.#file);
      this.#wasSpent = true;
    } catch {
      // There is none, or the write that needed the room reports its own failure.
    }
    return true;
  }

  /** Takes no room until `task` has ended. */
  async hold<T>(task: () => Promise<T>): Promise<T> {
    this.#users++;
    try {
      await this.#filling;
      return await task();
    } finally {
      this.#users--;
    }
  }

  async #fill(spare: number): Promise<void> {
    const had = (await stat(this.#file).catch(() => undefined))?.size ?? 0;
    // A file system that compresses would store zeros in no room at all.
    for (let left = Math.min(RESERVE - had, spare); left >= MB; left -= MB)
      await appendFile(this.#file, randomBytes(MB), { mode: 0o600 });
    this.#wasSpent = false;
  }
}
