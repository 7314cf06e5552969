import type { Absence, Hash } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";

/**
 * The content that this store may lack on purpose. A note says nothing of whether the content is here, since it can be
 * captured again: `ObjectStore.absence` tells. Writes belong in a transaction.
 */
export class Absences {
  readonly #database: Database;
  readonly #any: Memo<boolean>;
  readonly #notes: Memo<Absence | undefined>;

  constructor(database: Database) {
    this.#database = database;
    this.#any = new Memo(database, "absences", () => database.get("SELECT 1 FROM absences LIMIT 1") !== undefined);
    const sql = "SELECT why FROM absences WHERE hash = unhex(?)";
    this.#notes = new Memo(database, "absences", (hash) => database.column<Absence>(sql, hash)[0]);
  }

  /** True of most stores, which lets a caller skip a walk. */
  get isEmpty(): boolean {
    return !this.#any.get();
  }

  noted(hash: Hash): Absence | undefined {
    return this.isEmpty ? undefined : this.#notes.get(hash);
  }

  /** Whether it was purged here. No peer is then asked for it, and none is sent it. */
  isPurged(hash: Hash): boolean {
    return this.noted(hash) === "purged";
  }

  /** A purge here outranks what a peer says. */
  note(hash: Hash, why: Absence): void {
    const sql = `INSERT INTO absences VALUES (unhex(?1), ?2, NULL)
      ON CONFLICT DO UPDATE SET why = ?2 WHERE why != 'purged' AND ?2 != 'withheld'`;
    this.#database.run(sql, hash, why);
  }

  /** Purges a file's content, which has these pages and chunks. The next `gc` that drops anything erases it. */
  purge(hash: Hash, path: string, parts: Iterable<Hash>): void {
    this.#database.run("INSERT OR REPLACE INTO absences VALUES (unhex(?), 'purged', ?)", hash, path);
    for (const part of parts) this.#database.run("INSERT OR IGNORE INTO erasing VALUES (unhex(?), 0)", part);
    this.#database.run("INSERT OR REPLACE INTO erasing VALUES (unhex(?), 1)", hash);
    for (const table of ["holdings", "held"]) {
      const sql = `DELETE FROM ${table} WHERE session IN (SELECT key FROM session_keys) AND hash = unhex(?)`;
      this.#database.run(sql, hash);
    }
  }

  /** What was purged here, with the path that it was purged by. */
  purged(): { hash: Hash; path: string }[] {
    return this.#database.all("SELECT lower(hex(hash)) AS hash, path FROM absences WHERE path NOT NULL");
  }

  /** What an unfinished purge is erasing, and whether each is a whole file. A part stays if another file needs it. */
  erasing(): Map<Hash, boolean> {
    const sql = "SELECT lower(hex(hash)) AS hash, isWhole FROM erasing";
    const rows = this.#database.all<{ hash: Hash; isWhole: number }>(sql);
    return new Map(rows.map(({ hash, isWhole }) => [hash, isWhole === 1]));
  }

  get isErasing(): boolean {
    return !this.isEmpty && this.#database.get("SELECT 1 FROM erasing LIMIT 1") !== undefined;
  }

  /** Ends a purge. No session holds the parts that are `gone` any more. */
  erased(gone: Iterable<Hash>): void {
    const sql = "DELETE FROM holdings WHERE session IN (SELECT key FROM session_keys) AND hash = unhex(?)";
    for (const hash of gone) this.#database.run(sql, hash);
    this.#database.run("DELETE FROM erasing");
  }

  /** Whether a file was purged at this path, in any folder. */
  hasPurgedPath(path: string): boolean {
    return this.#database.get("SELECT 1 FROM purged_paths WHERE path = ?", path) !== undefined;
  }

  addPurgedPath(path: string): void {
    this.#database.run("INSERT OR IGNORE INTO purged_paths VALUES (?)", path);
  }

  /** Content that was withheld has come, so losing it now would be damage. */
  arrived(hash: Hash): void {
    this.#database.run("DELETE FROM absences WHERE hash = unhex(?) AND why = 'withheld'", hash);
  }
}
