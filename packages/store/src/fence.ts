import { existsSync, rmSync, writeFileSync } from "node:fs";
import { RespoolError } from "@respool/model";
import type { Database } from "./database.ts";
import { faultsIn } from "./soundness.ts";

/** A check that takes longer than this, in milliseconds, is repeated only after ten times as long. */
const QUICK_CHECK = 200;

/** The file beside a store which says that SQLite has met damage in it. */
export function fenceFileOf(path: string): string {
  return `${path}-damaged`;
}

/** The finished copy that a salvage is about to put in a store's place. The store may have lost its log by then. */
export function salvagedFileOf(path: string): string {
  return `${path}.salvaged`;
}

/**
 * Stops writes to a file in which SQLite has met damage, since a write that follows a wrong pointer can overwrite sound
 * pages. It lasts through a restart. A passing disk error looks the same, so it comes down once the file checks out.
 */
export class Fence {
  readonly #database: Database;
  readonly #file: string;
  #isUp: boolean;
  #last: { fault: string; until: number } | undefined;

  constructor(database: Database) {
    this.#database = database;
    this.#file = fenceFileOf(database.path);
    this.#isUp = existsSync(this.#file) || existsSync(salvagedFileOf(database.path));
    database.onDamage = () => this.raise();
    database.beforeWrite = () => this.requireDown();
  }

  raise(): void {
    if (this.#isUp) return;
    this.#isUp = true;
    try {
      writeFileSync(this.#file, "Run `respool verify --repair`.\n", { mode: 0o600 });
    } catch {
      // The next daemon meets the damage for itself.
    }
  }

  requireDown(): void {
    if (!this.#isUp) return;
    const fault = this.#last && performance.now() < this.#last.until ? this.#last.fault : this.#check();
    if (fault === undefined) {
      this.#isUp = false;
      rmSync(this.#file, { force: true });
      return;
    }
    const message = `The store, ${this.#database.path}, is damaged, so nothing more is written to it: ${fault}. A disk that gives I/O errors looks the same.`;
    const hint = "Run `respool verify --repair`, which copies all that can be read into a new file.";
    throw new RespoolError("STORE_DAMAGED", message, hint);
  }

  #check(): string | undefined {
    if (existsSync(salvagedFileOf(this.#database.path))) return "a repair was cut short";
    const started = performance.now();
    const [fault] = faultsIn(this.#database, 1);
    const took = performance.now() - started;
    this.#last = fault !== undefined && took > QUICK_CHECK ? { fault, until: started + 11 * took } : undefined;
    return fault;
  }
}
