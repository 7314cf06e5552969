import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@respool/model";
import { Work } from "@respool/store";
import type { Engine, Upkeep, Usage } from "../engine.ts";
import { gc } from "../maintain/gc.ts";
import { usageOf } from "./budget.ts";
import { prune } from "./retention.ts";
import { noteRetention } from "./retention-log.ts";
import { isMeasured, measure } from "./sizes.ts";

const CHECK_AFTER = 1000;
/** How long a listing waits for a measurement. */
const PATIENCE = 1000;
/** Measuring that nobody waits for takes at most this share of the time. */
const MEASURING_SHARE = 0.02;
/** A store past its budget looks for its largest paths again once it has grown by this factor. */
const GROWTH = 1.05;
const FIRST_PRUNE_AFTER = 10 * 60_000;
const PRUNE_EVERY = 6 * 60 * 60_000;

/** Does the upkeep in the background, in slices, and only when there is some to do. */
export class Keeper implements Upkeep {
  warnings: string[] | undefined;
  readonly #engine: Engine;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #checkTimer: NodeJS.Timeout | undefined;
  #pruneTimer: NodeJS.Timeout;
  #measuring: { work: Work; cancel: AbortController; done: Promise<void> } | undefined;
  #measured = { at: Number.NEGATIVE_INFINITY, took: 0 };
  #measuredBytes = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    const { store } = engine;
    // What a restore had brought in when its daemon ended.
    this.#quietly(async () => {
      for (const id of store.sessions.unpublished()) store.transaction(() => store.sessions.remove(id), false);
    });
    store.sessions.on("grew", () => this.#checkSoon());
    this.#pruneTimer = setTimeout(() => this.#prune(), FIRST_PRUNE_AFTER).unref();
    this.#sweep();
    this.#quietly(async () => this.#note(usageOf(engine)));
    this.#checkSoon();
  }

  check(): Usage {
    const usage = this.#note(usageOf(this.#engine));
    this.#quietly(() => this.#engine.store.reserve.keep(usage.bytes));
    const isDue = usage.largest.length === 0 || usage.bytes > this.#measuredBytes * GROWTH;
    if (usage.warnings.length > 0 && isDue && this.#isRested) this.#quietly(() => this.#measure());
    return usage;
  }

  async checkBriefly(): Promise<Usage> {
    if (this.#isRested || this.#measured.took < PATIENCE) {
      const patience = delay(PATIENCE, undefined, { ref: false });
      await Promise.race([this.#quietly(() => this.#measure()), patience]);
    }
    return this.check();
  }

  async checkFully(work: Work): Promise<Usage> {
    const follow = (): Promise<void> => {
      const done = this.#measure();
      work.progress = this.#measuring?.work.progress ?? null;
      return done;
    };
    if (this.#measuring) await follow();
    await follow();
    return this.check();
  }

  async freshWarnings(): Promise<string[] | undefined> {
    await this.#quietly(async () => this.check().warnings.length > 0 && this.checkBriefly());
    return this.warnings;
  }

  shrunk(): void {
    this.#measuring?.cancel.abort();
    this.#measuring = undefined;
    this.#measured.at = Number.NEGATIVE_INFINITY;
    this.#measuredBytes = 0;
    this.#sweep();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#measuring?.cancel.abort();
    this.#measuring = undefined;
    clearTimeout(this.#checkTimer);
    clearTimeout(this.#pruneTimer);
    await Promise.all(this.#running);
  }

  get #isRested(): boolean {
    const { at, took } = this.#measured;
    return performance.now() - at >= took / MEASURING_SHARE;
  }

  #note(usage: Usage): Usage {
    this.warnings = usage.warnings.length > 0 ? usage.warnings : undefined;
    return usage;
  }

  #checkSoon(): void {
    this.#checkTimer ??= setTimeout(() => {
      this.#checkTimer = undefined;
      this.#quietly(async () => this.check());
    }, CHECK_AFTER).unref();
  }

  /** Joins the measurement in hand, or starts one if the store has changed. */
  #measure(): Promise<void> {
    const { store } = this.#engine;
    if (this.#measuring || this.#closing.signal.aborted || isMeasured(store))
      return this.#measuring?.done ?? Promise.resolve();
    const [cancel, started] = [new AbortController(), performance.now()];
    const work = new Work(cancel.signal);
    const done = measure(store, work).then(
      () => {
        end();
        this.#measuredBytes = this.#note(usageOf(this.#engine)).bytes;
      },
      (error: unknown) => {
        // A session that it was reading has gone.
        if (cancel.signal.aborted) return this.#measure();
        end();
        throw error;
      },
    );
    const end = (): void => {
      if (this.#measuring?.done === done) this.#measuring = undefined;
      this.#measured = { at: performance.now(), took: performance.now() - started };
    };
    this.#measuring = { work, cancel, done };
    this.#quietly(() => done);
    return done;
  }

  #sweep(): void {
    this.#quietly(() => this.#engine.store.sessions.sweep(new Work(this.#closing.signal)));
  }

  #prune(): void {
    this.#pruneTimer = setTimeout(() => this.#prune(), PRUNE_EVERY).unref();
    const [engine, work] = [this.#engine, new Work(this.#closing.signal)];
    this.#quietly(async () => {
      try {
        if ((await prune(engine, work, {})).removed.length > 0) await gc(engine, work, {});
      } catch (error) {
        if (!this.#closing.signal.aborted) noteRetention(engine, `Failed: ${messageOf(error)}`);
      }
    });
  }

  /** Upkeep that fails is tried again in time, and the next command reports any real fault of the store. */
  #quietly(task: () => Promise<unknown>): Promise<unknown> {
    if (this.#closing.signal.aborted) return Promise.resolve();
    const running = task()
      .catch(() => {})
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }
}
