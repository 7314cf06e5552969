import { randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, systemCode } from "@respool/model";
import type { Database } from "../database.ts";
import { syncFolder } from "../durable.ts";
import type { NewPack } from "./pack-output.ts";
import { type PackList, PackSet } from "./pack-set.ts";

export interface PackRow extends NewPack {
  /** 1 if gc wrote it. */
  dense: number;
}

/** A pack's name is its loan's id and its own. This gives the first, with the hyphen after it. */
export function loanOf(name: string): string {
  return name.slice(0, name.lastIndexOf("-") + 1);
}

/** The packs of a store. A pack is part of it once a row names it, and a row names only a pack that is on disk. */
export class Packs extends PackSet {
  readonly #database: Database;
  /** Adopted, and waiting for the next transaction. */
  #staged: PackRow[] = [];
  /** Each loan in hand, by the prefix of its packs. */
  readonly #loans = new Set<string>();

  constructor(database: Database) {
    super(join(dirname(database.path), "packs"), database.column("SELECT name FROM packs ORDER BY rowid DESC"));
    this.#database = database;
  }

  /** Lets other threads read the packs and write new ones. If `work` fails, those not adopted are deleted. */
  async lend<T>(work: (list: PackList) => Promise<T>): Promise<T> {
    const prefix = `${randomBytes(8).toString("hex")}-`;
    const refusal = this.#attempt(() => this.#noteLoan(prefix));
    this.#loans.add(prefix);
    try {
      return await work({ dir: this.dir, names: [...this.names], prefix, refusal });
    } catch (error) {
      await this.#delete(new Set([prefix]));
      throw error;
    } finally {
      this.#loans.delete(prefix);
    }
  }

  get isLent(): boolean {
    return this.#loans.size > 0;
  }

  /** Whether packs that no row names may still be on disk, besides those of the loans in hand. */
  get hasLeftovers(): boolean {
    return this.#database.column<string>("SELECT prefix FROM loans").some((prefix) => !this.#loans.has(prefix));
  }

  /** Those that are committed, newest first. */
  rows(): PackRow[] {
    return this.#database.all("SELECT * FROM packs ORDER BY rowid DESC");
  }

  /** Makes leftovers of packs. Call in a durable transaction, while none is lent. */
  retire(names: readonly string[]): void {
    for (const name of names) {
      this.#database.run("DELETE FROM packs WHERE name = ?", name);
      this.#noteLoan(loanOf(name));
    }
    this.#database.afterCommit(() => this.remove(new Set(names)));
  }

  adopt(row: PackRow): void {
    this.#staged.push(row);
    this.names = [row.name, ...this.names];
  }

  /** Writes the rows of adopted packs in the open transaction. If that fails they wait for the next. */
  flush(): void {
    const written = this.#staged;
    if (written.length === 0) return;
    for (const { name, bytes, dense } of written)
      this.#database.run("INSERT INTO packs VALUES (?, ?, ?)", name, bytes, dense);
    this.#staged = [];
    this.#database.onRollback(() => this.#staged.unshift(...written));
  }

  /**
   * Deletes what a crash left: packs that no row names, of loans that this database noted. Only the owner of the home
   * may. Any other pack stays, since it may be of a newer database that was moved aside.
   */
  async removeLeftovers(): Promise<void> {
    const database = this.#database;
    const ended = database.column<string>("SELECT prefix FROM loans").filter((prefix) => !this.#loans.has(prefix));
    if (ended.length === 0 || !(await this.#delete(new Set(ended)))) return;
    const sql = "DELETE FROM loans WHERE prefix IN (SELECT value FROM json_each(?))";
    this.#attempt(() => database.run(sql, JSON.stringify(ended)));
  }

  #noteLoan(prefix: string): void {
    this.#database.run("INSERT OR IGNORE INTO loans VALUES (?)", prefix);
  }

  /** These notes only save space, so a full disk must not stop the daemon's start, or work that reads. Gives why it failed. */
  #attempt(write: () => void): string | undefined {
    try {
      this.#database.transaction(write);
      return undefined;
    } catch (error) {
      return messageOf(error).replace(/\.$/, "");
    }
  }

  /** Whether all of these loans' packs are gone, besides adopted ones. The next start or gc tries the rest again. */
  async #delete(loans: ReadonlySet<string>): Promise<boolean> {
    let isDone = true;
    const fail = (error: unknown): string[] => {
      isDone &&= systemCode(error) === "ENOENT";
      return [];
    };
    for (const name of await readdir(this.dir).catch(fail)) {
      if (name.endsWith(".pack") && loans.has(loanOf(name)) && !this.names.includes(name))
        await rm(join(this.dir, name)).catch(fail);
    }
    // Otherwise a power cut could bring a pack back after its loan is forgotten.
    await syncFolder(this.dir).catch(fail);
    return isDone;
  }
}
