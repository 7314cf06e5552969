import { foldersOf, type Hash } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";

/** One version of a file that is kept from peers. */
export interface HeldRow {
  hash: Hash;
  path: string;
  reason: string;
  /** 1 if its content does not show why, so that what is made from it is held too. */
  lasts: number;
}

/** Content that a peer has sent since, or that was allowed, is among the holdings and held no longer. */
const STILL_HELD = `SELECT lower(hex(hash)) AS hash, path, reason, lasts FROM held WHERE session = ?1
  AND NOT EXISTS (SELECT 1 FROM holdings WHERE holdings.session = ?1 AND holdings.hash = held.hash)`;

/** The files of one session that this home holds back, and the paths that it may send whatever they hold. Writes belong in a transaction. */
export class Held {
  readonly #database: Database;
  readonly #key: number;
  readonly #any: Memo<boolean>;
  readonly #allowed: Memo<ReadonlySet<string>>;

  constructor(database: Database, key: number) {
    this.#database = database;
    this.#key = key;
    const [any, allowed] = [
      "SELECT 1 FROM held WHERE session = ? LIMIT 1",
      "SELECT path FROM allowed_paths WHERE session = ?",
    ];
    this.#any = new Memo(database, "held", () => database.get(any, key) !== undefined);
    this.#allowed = new Memo(database, "allowed_paths", () => new Set(database.column<string>(allowed, key)));
  }

  all(): HeldRow[] {
    return this.#any.get() ? this.#database.all(`${STILL_HELD} ORDER BY path`, this.#key) : [];
  }

  find(hash: Hash): HeldRow | undefined {
    const sql = `${STILL_HELD} AND held.hash = unhex(?2) ORDER BY lasts DESC LIMIT 1`;
    return this.#any.get() ? this.#database.get(sql, this.#key, hash) : undefined;
  }

  add({ hash, path, reason, lasts }: HeldRow): void {
    this.#database.run(
      "INSERT OR IGNORE INTO held VALUES (?, unhex(?), ?, ?, ?)",
      this.#key,
      hash,
      path,
      reason,
      lasts,
    );
  }

  /** Whether this path, or a folder above it, was allowed. */
  isAllowed(path: string): boolean {
    const allowed = this.#allowed.get();
    return allowed.size > 0 && [path, ...foldersOf(path)].some((one) => allowed.has(one));
  }

  allow(path: string): void {
    this.#database.run("INSERT OR IGNORE INTO allowed_paths VALUES (?, ?)", this.#key, path);
  }
}
