import type { Database } from "./database.ts";

const PAGE = 500;
let made = 0;

/** Texts that are too many for memory, in a temporary file of SQLite's. They come back in order, with no waiting. */
export class Spool {
  readonly #database: Database;
  readonly #key = ++made;

  constructor(database: Database) {
    this.#database = database;
    database.exec("CREATE TEMP TABLE IF NOT EXISTS spool (key INTEGER NOT NULL, json TEXT NOT NULL)");
  }

  add(texts: readonly string[]): void {
    for (let at = 0; at < texts.length; at += PAGE)
      this.#database.run("INSERT INTO spool VALUES (?, ?)", this.#key, JSON.stringify(texts.slice(at, at + PAGE)));
  }

  *[Symbol.iterator](): Generator<string> {
    for (const row of this.#database.column<number>(
      "SELECT rowid FROM spool WHERE key = ? ORDER BY rowid",
      this.#key,
    )) {
      const [json = "[]"] = this.#database.column<string>("SELECT json FROM spool WHERE rowid = ?", row);
      yield* JSON.parse(json) as string[];
    }
  }

  close(): void {
    this.#database.run("DELETE FROM spool WHERE key = ?", this.#key);
  }
}
