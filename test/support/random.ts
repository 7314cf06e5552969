import { createCipheriv } from "node:crypto";

/** A seeded source of choices (mulberry32), for tests whose next step depends on the last. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** From 0 up to, and without, `bound`. */
  int(bound: number) {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * bound);
  }

  chance(percent: number) {
    return this.int(100) < percent;
  }

  pick<T>(items: readonly T[]) {
    return items[this.int(items.length)] as T;
  }

  shuffled<T>(items: readonly T[]) {
    return items
      .map((item) => ({ item, key: this.int(2 ** 30) }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  }

  bytes(length: number) {
    return Buffer.from(Uint8Array.from({ length }, () => this.int(256)));
  }

  /** Like `bytes`, and quick enough for megabytes. */
  noise(length: number) {
    return createCipheriv("aes-128-ctr", this.bytes(16), Buffer.alloc(16)).update(Buffer.alloc(length));
  }
}
