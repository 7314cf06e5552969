import type { Hash } from "@respool/model";
import type { Database } from "./database.ts";

/**
 * The objects that belong to one shared session. The store serves many sessions, so this is what an invite can reach,
 * and what a peer need not send. Writes belong in a transaction.
 */
export class Holdings {
  readonly #database: Database;
  readonly #key: number;

  constructor(database: Database, key: number) {
    this.#database = database;
    this.#key = key;
  }

  has(hash: Hash): boolean {
    const sql = "SELECT 1 FROM holdings WHERE session = ? AND hash = ?";
    return this.#database.get(sql, this.#key, Buffer.from(hash, "hex")) !== undefined;
  }

  add(hash: Hash): void {
    this.#database.run("INSERT OR IGNORE INTO holdings VALUES (?, ?)", this.#key, Buffer.from(hash, "hex"));
  }

  /** Read a page at a time. */
  *all(): Generator<Hash> {
    const sql = "SELECT lower(hex(hash)) FROM holdings WHERE session = ? AND hash > ? ORDER BY hash LIMIT 200";
    for (let after: Hash | undefined = "00"; after !== undefined; ) {
      const page: Hash[] = this.#database.column(sql, this.#key, Buffer.from(after, "hex"));
      yield* page;
      after = page.at(-1);
    }
  }

  /** The number of the last op whose objects have been added. */
  get listed(): number {
    return this.#database.column<number>("SELECT seq FROM listed WHERE session = ?", this.#key)[0] ?? 0;
  }

  set listed(seq: number) {
    this.#database.run("INSERT OR REPLACE INTO listed VALUES (?, ?)", this.#key, seq);
  }
}
