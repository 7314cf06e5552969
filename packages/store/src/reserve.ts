import { randomBytes } from "node:crypto";
import { rmSync, statfsSync } from "node:fs";
import { rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";

const MB = 1024 * 1024;
/** Enough to copy all of SQLite's log back, after which that can be emptied too. */
const RESERVE_MB = 20;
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

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = join(dir, "reserve");
  }

  /** Sets the room aside, if it is worth it and can be spared. It never rejects. */
  keep(storeBytes: number): Promise<void> {
    const room = roomIn(this.#dir);
    const isWorthIt = storeBytes > WORTH_IT.storeOver || room < WORTH_IT.roomUnder;
    if (isWorthIt && room > 2 * RESERVE_MB * MB)
      this.#filling ??= this.#fill()
        .catch(() => rm(this.#file, { force: true }).catch(() => {}))
        .finally(() => (this.#filling = undefined));
    return this.#filling ?? Promise.resolve();
  }

  /** Gives the room back if the disk is all but full, and says whether it is. */
  spend(): boolean {
    if (roomIn(this.#dir) >= (RESERVE_MB * MB) / 2) return false;
    try {
      rmSync(this.#file, { force: true });
    } catch {
      // The write that needed the room reports its own failure.
    }
    return true;
  }

  async #fill(): Promise<void> {
    if ((await stat(this.#file).catch(() => undefined))?.size === RESERVE_MB * MB) return;
    // A file system that compresses would store zeros in no room at all.
    await writeFile(this.#file, Array<Buffer>(RESERVE_MB).fill(randomBytes(MB)), { mode: 0o600 });
  }
}
