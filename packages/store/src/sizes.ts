import type { Database } from "./database.ts";

/** Bytes in the store. */
export interface Size {
  /** All that the session needs. */
  total: number;
  /** The part that no other session needs. */
  own: number;
}

/** A file or a folder, with the bytes that all its versions take. */
export interface LargePath {
  /** The checkout that it is in. Null for a session that has none. */
  dir: string | null;
  path: string;
  bytes: number;
  /** The line of `.respoolignore` that leaves it out. */
  rule: string;
}

/** What the last measurement found. Each size has the `stamp` of the state that was measured. Writes belong in a transaction. */
export class Sizes {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  of(session: string): (Size & { stamp: string }) | undefined {
    return this.#database.get("SELECT total, own, stamp FROM sizes WHERE session = ?", session);
  }

  /** Largest first. */
  largePaths(): LargePath[] {
    return this.#database.all("SELECT * FROM large_paths ORDER BY bytes DESC");
  }

  replace(sizes: readonly (Size & { session: string; stamp: string })[], paths: readonly LargePath[]): void {
    const database = this.#database;
    database.run("DELETE FROM sizes");
    for (const { session, total, own, stamp } of sizes)
      database.run("INSERT INTO sizes SELECT id, ?, ?, ? FROM sessions WHERE id = ?", total, own, stamp, session);
    this.forgetPaths();
    for (const { dir, path, bytes, rule } of paths)
      database.run("INSERT INTO large_paths VALUES (?, ?, ?, ?)", dir, path, bytes, rule);
  }

  /** Keeps the sizes, but as those of no present state. */
  outdate(): void {
    this.#database.run("UPDATE sizes SET stamp = ''");
  }

  forgetPaths(): void {
    this.#database.run("DELETE FROM large_paths");
  }
}
