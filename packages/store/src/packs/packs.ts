import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Database } from "../database.ts";
import type { NewPack } from "./pack-output.ts";
import { type PackList, PackSet } from "./pack-set.ts";

export interface PackRow extends NewPack {
  /** 1 if gc wrote it. */
  dense: number;
}

/** A pack's name is its store's id, its loan's and its own, joined by hyphens. This gives the first two. */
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
    const prefix = `${this.#storeId()}-${randomBytes(4).toString("hex")}-`;
    this.#loans.add(prefix);
    try {
      return await work({ dir: this.dir, names: [...this.names], prefix });
    } catch (error) {
      await this.#delete((name) => loanOf(name) === prefix);
      throw error;
    } finally {
      this.#loans.delete(prefix);
    }
  }

  get isLent(): boolean {
    return this.#loans.size > 0;
  }

  /** Those that are committed, newest first. */
  rows(): PackRow[] {
    return this.#database.all("SELECT * FROM packs ORDER BY rowid DESC");
  }

  /** Makes leftovers of packs. Call in a durable transaction, while none is lent. */
  retire(names: readonly string[]): void {
    for (const name of names) this.#database.run("DELETE FROM packs WHERE name = ?", name);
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

  /** The paths of packs that cannot be opened. */
  broken(): string[] {
    return this.names.filter((name) => !this.file(name)).map((name) => join(this.dir, name));
  }

  /**
   * Deletes what a crash left: packs that no row names. Only the owner of the home may. Those of another
   * database stay, as it may only have been moved aside. So do all if a named one is gone: this may be an older copy.
   */
  async removeLeftovers(): Promise<void> {
    if (!this.names.every((name) => existsSync(join(this.dir, name)))) return;
    const own = `${this.#storeId()}-`;
    await this.#delete((name) => name.startsWith(own) && !this.#loans.has(loanOf(name)));
  }

  #storeId(): string {
    return (this.#database.column<number>("PRAGMA application_id")[0] ?? 0).toString(16);
  }

  /** One that cannot be deleted now is tried again by the next start or gc. */
  async #delete(chosen: (name: string) => boolean): Promise<void> {
    for (const name of await readdir(this.dir).catch(() => [])) {
      if (name.endsWith(".pack") && chosen(name) && !this.names.includes(name))
        await rm(join(this.dir, name), { force: true }).catch(() => {});
    }
  }
}
