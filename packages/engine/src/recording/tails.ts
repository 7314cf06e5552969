import type { RecordingRow } from "@respool/store";
import { Tail } from "./tail.ts";

/** A transcript lags its agent's reports, so it is read again after each of these many milliseconds. */
const LOOKS = [120, 400, 1500, 8000];
const FORGET_AFTER = 15 * 60_000;

/** The transcripts that are being followed. */
export class Tails {
  readonly #open = new Map<number, { tail: Tail; expiry: NodeJS.Timeout; look?: NodeJS.Timeout }>();
  readonly #looking = new Set<Promise<void>>();

  of(recording: RecordingRow): Tail {
    const { key } = recording;
    const open = this.#open.get(key) ?? {
      tail: new Tail(recording),
      expiry: setTimeout(() => this.forget(key), FORGET_AFTER).unref(),
    };
    this.#open.set(key, open);
    open.expiry.refresh();
    return open.tail;
  }

  /** Calls `look` a few times, until this is called again. One that fails leaves the rows for the next report. */
  lookAgain(key: number, look: (isLast: boolean) => Promise<void>, round = 0): void {
    const open = this.#open.get(key);
    if (!open || round === LOOKS.length) return;
    clearTimeout(open.look);
    open.look = setTimeout(() => {
      this.lookAgain(key, look, round + 1);
      const looking = look(round === LOOKS.length - 1)
        .catch(() => {})
        .finally(() => this.#looking.delete(looking));
      this.#looking.add(looking);
    }, LOOKS[round]).unref();
  }

  forget(key: number): void {
    const open = this.#open.get(key);
    clearTimeout(open?.expiry);
    clearTimeout(open?.look);
    this.#open.delete(key);
  }

  async close(): Promise<void> {
    for (const key of this.#open.keys()) this.forget(key);
    await Promise.all(this.#looking);
  }
}
