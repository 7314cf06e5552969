import type { Hash } from "@respool/model";

/**
 * The objects that work in flight has stored or found present. It may yet commit something that names them, so gc
 * spares them. Who used which is not known: a use is remembered until all work that was in flight then has ended.
 */
export class Uses {
  #hashes: Hash[] = [];
  /** The number of the oldest use that is remembered. */
  #first = 0;
  /** In the order that they began, each with the number of the next use then. */
  readonly #users = new Map<object, number>();
  readonly #held = new Set<{ hash: Hash }>();
  #watchers = 0;

  begin(user: object): void {
    this.#users.set(user, this.#first + this.#hashes.length);
  }

  end(user: object): void {
    this.#users.delete(user);
    if (this.#watchers > 0 || this.#hashes.length === 0) return;
    const [oldest = this.#first + this.#hashes.length] = this.#users.values();
    if (oldest === this.#first) return;
    this.#hashes = this.#hashes.slice(oldest - this.#first);
    this.#first = oldest;
  }

  note(hash: Hash): void {
    if (this.#users.size > 0 || this.#watchers > 0) this.#hashes.push(hash);
  }

  /** Runs `watcher` with the list of uses, which until it ends only grows. Its `user`'s earlier ones do not count. */
  async watch<T>(user: object, watcher: (hashes: readonly Hash[]) => Promise<T>): Promise<T> {
    this.end(user);
    this.#watchers++;
    try {
      return await watcher(this.#hashes);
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
