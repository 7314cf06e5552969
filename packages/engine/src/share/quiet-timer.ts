const QUIET = 2000;
/** A file that never stops changing must not keep the others from being captured. */
const LONGEST_WAIT = 10_000;

/** Calls back once things have been quiet for two seconds. */
export class QuietTimer {
  readonly #callback: () => void;
  #timer: NodeJS.Timeout | undefined;
  #since = 0;

  constructor(callback: () => void) {
    this.#callback = callback;
  }

  /** Something happened: start waiting, or wait longer. */
  stir(quiet = QUIET): void {
    if (this.#timer) {
      if (performance.now() - this.#since < LONGEST_WAIT) this.#timer.refresh();
      return;
    }
    this.#since = performance.now();
    this.#timer = setTimeout(
      () => {
        this.#timer = undefined;
        this.#callback();
      },
      Math.max(QUIET, quiet),
    ).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
