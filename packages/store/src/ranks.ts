import type { Database } from "./database.ts";
import type { Arrival, OpIndex } from "./op-index.ts";

const STRIDE = 1024;
const FROM_SEQ = "FROM ops WHERE session = ? AND seq > ?";

/**
 * Numbers one session's ops from 0, in the order of their arrival. `seq` cannot, since all sessions share it. Ops only
 * ever come at the end, so every 1,024th is remembered, and a look-up reads no more than that many keys.
 */
export class Ranks {
  readonly #database: Database;
  readonly #key: number;
  readonly #index: OpIndex;
  /** The `seq` just after which the op of rank `n * STRIDE` comes. */
  #marks = [0];

  constructor(database: Database, key: number, index: OpIndex) {
    this.#index = index;
    this.#database = database;
    this.#key = key;
  }

  count(): number {
    return this.upTo(Number.MAX_SAFE_INTEGER);
  }

  /** How many ops came no later than `seq`. Call outside a transaction, which might be rolled back. */
  upTo(seq: number): number {
    this.#markUntil(() => (this.#marks.at(-1) ?? 0) >= seq);
    const mark = this.#marks.findLastIndex((after) => after <= seq);
    const sql = `SELECT count(*) ${FROM_SEQ} AND seq <= ?`;
    return mark * STRIDE + (this.#database.column<number>(sql, this.#key, this.#marks[mark] ?? 0, seq)[0] ?? 0);
  }

  /** At most `limit` ops from `rank` on, oldest first. */
  from(rank: number, limit: number): Arrival[] {
    this.#markUntil(() => this.#marks.length * STRIDE > rank);
    const mark = Math.min(Math.floor(rank / STRIDE), this.#marks.length - 1);
    const first = this.#seqAfter(this.#marks[mark] ?? 0, rank - mark * STRIDE);
    return first === undefined ? [] : this.#index.after(first - 1, limit);
  }

  /** For when the ops are numbered anew. */
  forget(): void {
    this.#marks = [0];
  }

  #markUntil(isEnough: () => boolean): void {
    while (!isEnough()) {
      const seq = this.#seqAfter(this.#marks.at(-1) ?? 0, STRIDE - 1);
      if (seq === undefined) return;
      this.#marks.push(seq);
    }
  }

  #seqAfter(seq: number, skip: number): number | undefined {
    const sql = `SELECT seq ${FROM_SEQ} ORDER BY seq LIMIT 1 OFFSET ?`;
    return this.#database.column<number>(sql, this.#key, seq, skip)[0];
  }
}
