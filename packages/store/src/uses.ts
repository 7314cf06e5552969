import type { Hash } from "@respool/model";

/** One object, or all of a new pack's. */
export type Use = Hash | { pack: string };

/**
 * The objects that work in flight has stored or found present. It may yet commit something that names them, so gc
 * spares them. Who used which is not known: a use is remembered until all work that was in flight then has ended.
 */
export class Uses {
  #uses: Use[] = [];
  /** The number of the oldest use that is remembered. */
  #first = 0;
  /** In the order that they began, each with the number of the next use then. */
  readonly #users = new Map<object, number>();
  readonly #held = new Set<{ hash: Hash }>();
  #watchers = 0;

  begin(user: object): void {
    this.#users.set(user, this.#first + this.#uses.length);
  }

  end(user: object): void {
    this.#users.delete(user);
    if (this.#watchers > 0 || this.#uses.length === 0) return;
    const [oldest = this.#first + this.#uses.length] = this.#users.values();
    if (oldest === this.#first) return;
    this.#uses = this.#uses.slice(oldest - this.#first);
    this.#first = oldest;
  }

  note(use: Use): void {
    if (this.#users.size > 0 || this.#watchers > 0) this.#uses.push(use);
  }

  /** Runs `watcher` with the list of uses, which until it ends only grows. Its `user`'s earlier ones do not count. */
  async watch<T>(user: object, watcher: (uses: readonly Use[]) => Promise<T>): Promise<T> {
    this.end(user);
    this.#watchers++;
    try {
      return await watcher(this.#uses);
    } finally {
      this.#watchers--;
      this.end(user);
    }
  }

  /** Keeps one object until the result is called, for a reader that outlasts its call. */
  hold(hash: Hash): () => void {
    const hold = { hash };
    this.#held.add(hold);
    return () => this.#held.delete(hold);
  }

  held(): Hash[] {
    return [...this.#held].map(({ hash }) => hash);
  }
}
