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
    const sql = `INSERT INTO absences VALUES (unhex(?1), ?2)
      ON CONFLICT DO UPDATE SET why = ?2 WHERE why != 'purged' AND ?2 != 'withheld'`;
    this.#database.run(sql, hash, why);
  }

  /** Content that was withheld has come, so losing it now would be damage. */
  arrived(hash: Hash): void {
    this.#database.run("DELETE FROM absences WHERE hash = unhex(?) AND why = 'withheld'", hash);
  }
}
