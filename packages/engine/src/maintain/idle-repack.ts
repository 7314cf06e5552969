import { collect, isWorthRepacking, type Store, Work } from "@respool/store";
import type { Turns } from "../turns.ts";

export const STORAGE_TURN = "storage";

/** Repacks new content once the sessions have gone quiet, so that no checkpoint pays for deltas. It drops nothing. */
export class IdleRepack {
  readonly #store: Store;
  readonly #turns: Turns;
  #timer: NodeJS.Timeout | undefined;
  #running: { stop: AbortController; done: Promise<void> } | undefined;

  /** With null for `seconds`, it never runs. */
  constructor(store: Store, turns: Turns, seconds: number | null) {
    this.#store = store;
    this.#turns = turns;
    if (seconds === null) return;
    this.#timer = setTimeout(() => this.#start(), seconds * 1000).unref();
    store.sessions.on("grew", () => this.#timer?.refresh());
  }

  /** Stops for work that someone has asked for. It starts again after the next quiet spell. */
  giveWay(): void {
    this.#running?.stop.abort();
    this.#timer?.refresh();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#running?.stop.abort();
    await this.#running?.done;
  }

  #start(): void {
    if (this.#running) return void this.#timer?.refresh();
    const store = this.#store;
    const stop = new AbortController();
    const work = new Work(stop.signal);
    const repack = async (): Promise<void> => {
      work.throwIfCancelled();
      if (await isWorthRepacking(store, work)) await collect(store, work, "idle");
    };
    // A failure loses nothing, and `gc` would report it.
    const done = this.#turns.run(STORAGE_TURN, repack).catch(() => {});
    this.#running = { stop, done };
    void done.then(() => (this.#running = undefined));
  }
}
