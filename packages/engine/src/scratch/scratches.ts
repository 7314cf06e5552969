import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Lender, removeTree, Scratch } from "@respool/checkout";
import type { Store } from "@respool/store";

/** The home's scratch folders. Each lasts for one task, and those that a crash left go at the next start. */
export class Scratches {
  readonly #store: Store;
  readonly #root: string;
  readonly #swept: Promise<void>;
  readonly #running = new Set<Promise<unknown>>();

  constructor(store: Store, home: string) {
    this.#store = store;
    this.#root = join(home, "scratch");
    this.#swept = discard(this.#root);
  }

  async use<T>(
    lenders: readonly Lender[],
    link: readonly string[],
    task: (scratch: Scratch) => Promise<T>,
  ): Promise<T> {
    await this.#swept;
    mkdirSync(this.#root, { recursive: true, mode: 0o700 });
    const dir = join(this.#root, randomBytes(6).toString("hex"));
    const running = task(new Scratch(this.#store, dir, lenders, link)).finally(() => discard(dir));
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** Resolves once the folders that exist now are gone. */
  async cleared(): Promise<void> {
    await Promise.allSettled([this.#swept, ...this.#running]);
  }

  /** Waits for the tasks, whose calls have been cancelled, to clear up. */
  close(): Promise<void> {
    return this.cleared();
  }
}

/** What cannot be removed now must not cost the task its result. The next start tries again. */
function discard(dir: string): Promise<void> {
  return removeTree(dir).catch(() => {});
}
