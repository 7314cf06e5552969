import type { Database } from "./database.ts";

export interface StoredReply {
  /** A hash of the request, to tell a repeat from a different request under the same key. */
  request: string;
  reply: string;
}

const KEPT_FOR = 24 * 60 * 60 * 1000;

/** Replies by idempotency key. Writes belong in a transaction. */
export class Replies {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  find(key: string): StoredReply | undefined {
    return this.#database.get("SELECT request, reply FROM replies WHERE key = ?", key);
  }

  put(key: string, { request, reply }: StoredReply, time: number): void {
    this.#database.run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", key, request, reply, time);
    // Rows are in the order of their writing, so each new one can retire the oldest two.
    const oldest = "SELECT rowid FROM (SELECT rowid, time FROM replies ORDER BY rowid LIMIT 2) WHERE time < ?";
    this.#database.run(`DELETE FROM replies WHERE rowid IN (${oldest})`, time - KEPT_FOR);
  }

  /** Deletes those that have had their time, a few in each step and each transaction. */
  *prune(time: number): Generator<void> {
    const oldest = "SELECT rowid FROM (SELECT rowid, time FROM replies ORDER BY rowid LIMIT 20) WHERE time < ?";
    const sql = `DELETE FROM replies WHERE rowid IN (${oldest}) RETURNING 1`;
    while (this.#database.transaction(() => this.#database.all(sql, time - KEPT_FOR), false).length > 0) yield;
  }
}
