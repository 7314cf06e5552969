import { LIMITS } from "@respool/model";
import type { Database } from "./database.ts";

/** The share of each limit that is left in use once ops have been set aside. */
const KEPT = 0.1;

/** How many of one session's ops wait, and whether any were set aside for that. Writes belong in a transaction. */
export class Waiting {
  readonly #database: Database;
  readonly #key: number;
  /** Never less than the truth, so the table is measured only when it may be over a limit. */
  #atMost = { ops: Number.POSITIVE_INFINITY, bytes: 0 };

  constructor(database: Database, key: number) {
    this.#database = database;
    this.#key = key;
  }

  noteAdded(text: string): void {
    this.#atMost.ops++;
    this.#atMost.bytes += Buffer.byteLength(text);
  }

  isOverLimit(): boolean {
    const isOver = (): boolean => this.#atMost.ops > LIMITS.waitingOps || this.#atMost.bytes > LIMITS.waitingBytes;
    if (!isOver()) return false;
    const sql = "SELECT count(*) AS ops, total(octet_length(text)) AS bytes FROM waiting WHERE session = ?";
    this.#atMost = this.#database.get(sql, this.#key) ?? this.#atMost;
    return isOver();
  }

  /** Takes the oldest out of the index. Their documents still have them. */
  setAsideOldest(): void {
    const oldest = `SELECT place FROM (
      SELECT rowid AS place, row_number() OVER newer AS ops, sum(octet_length(text)) OVER newer AS bytes
      FROM waiting WHERE session = ? WINDOW newer AS (ORDER BY rowid DESC)) WHERE ops > ? OR bytes > ?`;
    const kept = [KEPT * LIMITS.waitingOps, KEPT * LIMITS.waitingBytes];
    this.#database.run(`DELETE FROM waiting WHERE rowid IN (${oldest})`, this.#key, ...kept);
    this.#database.run("INSERT OR IGNORE INTO set_aside VALUES (?)", this.#key);
  }

  get hasSetAside(): boolean {
    return this.#database.get("SELECT 1 FROM set_aside WHERE session = ?", this.#key) !== undefined;
  }

  forgetSetAside(): void {
    this.#database.run("DELETE FROM set_aside WHERE session = ?", this.#key);
  }
}
