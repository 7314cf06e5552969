import type { Database, Version } from "./database.ts";

/** Some keys come from requests. */
const MAX_KEYS = 1000;

/**
 * Answers about one table, kept until that table is written or a transaction fails. Every request asks the same few
 * questions, and each statement costs far more than a look-up. Answers are shared, so callers must not change them.
 */
export class Memo<T> {
  readonly #version: Version;
  readonly #read: (key: string) => T;
  readonly #answers = new Map<string, T>();
  #seen = -1;

  constructor(database: Database, table: string, read: (key: string) => T) {
    this.#version = database.versionOf(table);
    this.#read = read;
  }

  get(key = ""): T {
    if (this.#seen === this.#version.count && this.#answers.has(key)) return this.#answers.get(key) as T;
    return this.set(key, this.#read(key));
  }

  /** For a writer that knows what a reading would now give. */
  set(key: string, answer: T): T {
    if (this.#seen !== this.#version.count || this.#answers.size === MAX_KEYS) this.#answers.clear();
    this.#seen = this.#version.count;
    this.#answers.set(key, answer);
    return answer;
  }
}
