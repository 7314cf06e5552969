import type { OpId } from "@respool/model";
import type { Database } from "./database.ts";

/** An op's place in the order in which this home learnt of ops. Parents always come first. */
export interface Arrival {
  seq: number;
  id: OpId;
}

const PAGE = 200;
/** Repeats the condition of the index `ops_by_kind`, which is how SQLite knows that it may use it. */
const RARE_KIND = "kind NOT IN ('message.appended', 'file.patched', 'snapshot.taken')";

/** Finds one session's ops by something other than their id. */
export class OpIndex {
  readonly #database: Database;
  readonly #key: number;

  constructor(database: Database, key: number) {
    this.#database = database;
    this.#key = key;
  }

  /** Below zero for a draft. */
  seqOf(id: OpId): number | undefined {
    return this.#database.column<number>("SELECT seq FROM ops WHERE session = ? AND id = unhex(?)", this.#key, id)[0];
  }

  hasAll(ids: readonly OpId[]): boolean {
    const sql = `SELECT 1 FROM json_each(?2)
      WHERE NOT EXISTS (SELECT 1 FROM ops WHERE ops.session = ?1 AND ops.id = unhex(value)) LIMIT 1`;
    return this.#database.get(sql, this.#key, JSON.stringify(ids)) === undefined;
  }

  count(): number {
    return this.#database.column<number>("SELECT count(*) FROM ops WHERE session = ? AND seq > 0", this.#key)[0] ?? 0;
  }

  first(): Arrival | undefined {
    return this.after(0, 1)[0];
  }

  last(): Arrival | undefined {
    return this.before(Number.MAX_SAFE_INTEGER, 1)[0];
  }

  /** Oldest first. */
  after(seq: number, limit: number): Arrival[] {
    return this.#database.all(
      "SELECT seq, lower(hex(id)) AS id FROM ops WHERE session = ? AND seq > ? ORDER BY seq LIMIT ?",
      this.#key,
      seq,
      limit,
    );
  }

  /** Newest first. */
  before(seq: number, limit: number): Arrival[] {
    const sql =
      "SELECT seq, lower(hex(id)) AS id FROM ops WHERE session = ? AND seq > 0 AND seq < ? ORDER BY seq DESC LIMIT ?";
    return this.#database.all(sql, this.#key, seq, limit);
  }

  /**
   * Of the next `limit` ops after `seq`, and up to `upTo`, those that may name an object. Most are messages that are all
   * in their text. `last` is the number of the last op that was looked at, if there was any.
   */
  namingObjects(seq: number, upTo: number, limit: number): { ids: OpId[]; last: number | undefined } {
    const among = "FROM ops WHERE session = ? AND seq > ? AND seq <= ?";
    const end = `SELECT max(seq) FROM (SELECT seq ${among} ORDER BY seq LIMIT ?)`;
    const [last] = this.#database.column<number | null>(end, this.#key, seq, upTo, limit);
    if (!last) return { ids: [], last: undefined };
    const sql = `SELECT lower(hex(id)) ${among} AND (kind != 'message.appended' OR instr(text, ?) OR instr(text, ?)) ORDER BY seq`;
    return { ids: this.#database.column(sql, this.#key, seq, last, '"object"', "\\u"), last };
  }

  /** Every op, oldest first, including any that arrive meanwhile. */
  *all(): Generator<OpId> {
    for (let page = this.after(0, PAGE); page.length > 0; page = this.after(page.at(-1)?.seq ?? 0, PAGE)) {
      for (const { id } of page) yield id;
    }
  }

  /** The authors of the newest `ops` ops, the most recent first. */
  recentAuthors(ops: number): string[] {
    const newest = "SELECT author, seq FROM ops WHERE session = ? AND seq > 0 ORDER BY seq DESC LIMIT ?";
    const sql = `SELECT author FROM (${newest}) WHERE author NOT NULL GROUP BY author ORDER BY max(seq) DESC`;
    return this.#database.column(sql, this.#key, ops);
  }

  withPrefix(prefix: string): OpId[] {
    const sql = "SELECT lower(hex(id)) FROM ops WHERE session = ? AND id BETWEEN unhex(?) AND unhex(?) LIMIT 4";
    return this.#database.column(sql, this.#key, prefix.padEnd(64, "0"), prefix.padEnd(64, "f"));
  }

  withLabel(label: string): OpId | undefined {
    const sql =
      "SELECT lower(hex(id)) FROM ops WHERE session = ? AND label = ? ORDER BY generation DESC, id DESC LIMIT 1";
    return this.#database.column<OpId>(sql, this.#key, label)[0];
  }

  hasLabel(): boolean {
    return (
      this.#database.get("SELECT 1 FROM ops WHERE session = ? AND label IS NOT NULL LIMIT 1", this.#key) !== undefined
    );
  }

  /** The ops of these kinds up to `seq`, newest first. Not for messages, patches or snapshots, which are not indexed. */
  *ofKinds(kinds: readonly string[], seq: number = Number.MAX_SAFE_INTEGER): Generator<OpId> {
    const one = `SELECT * FROM (SELECT seq, lower(hex(id)) AS id FROM ops INDEXED BY ops_by_kind
      WHERE session = ?1 AND ${RARE_KIND} AND kind = KIND AND seq BETWEEN 1 AND ?2 ORDER BY seq DESC LIMIT ${PAGE})`;
    const each = kinds.map((_, index) => one.replace("KIND", `?${index + 3}`));
    const sql = `${each.join(" UNION ALL ")} ORDER BY seq DESC LIMIT ${PAGE}`;
    for (let upTo = seq; upTo > 0; ) {
      const page = this.#database.all<Arrival>(sql, this.#key, upTo, ...kinds);
      for (const { id } of page) yield id;
      upTo = page.length < PAGE ? 0 : (page.at(-1)?.seq ?? 0) - 1;
    }
  }
}
