import { LIMITS } from "@respool/model";
import { LRUCache } from "lru-cache";

const MOST_KEYS = 1000;

/** A token bucket for each key. It is asked only about refusals and handshakes, so no other request pays for it. */
export class Throttle {
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({ max: MOST_KEYS });

  /** Counts one event. False if the key is over its rate. */
  allows(key: string, now: number = performance.now()): boolean {
    const { left, at } = this.#buckets.get(key) ?? { left: LIMITS.refusalsAtOnce, at: now };
    const filled = Math.min(LIMITS.refusalsAtOnce, left + ((now - at) / 1000) * LIMITS.refusalsPerSecond);
    this.#buckets.set(key, { left: filled >= 1 ? filled - 1 : filled, at: now });
    return filled >= 1;
  }
}
