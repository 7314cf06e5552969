import { Database } from "../database.ts";

const PAGE = 200;

/** Maps that may be too large for memory, in a temporary file of SQLite's that goes when this is closed. */
export class Ledger {
  readonly #database = new Database("");
  #made = 0;

  constructor() {
    this.#database.exec("PRAGMA journal_mode = OFF; BEGIN");
  }

  map<T>(): DiskMap<T> {
    return new DiskMap(this.#database, `map${++this.#made}`);
  }

  close(): void {
    this.#database.close();
  }
}

/** Its values are kept as JSON. It lists its entries in the order of their adding, with any that are added meanwhile. */
export class DiskMap<T> {
  size = 0;
  readonly #database: Database;
  readonly #table: string;
  #added = 0;

  constructor(database: Database, table: string) {
    this.#database = database;
    this.#table = table;
    database.exec(`CREATE TABLE ${table} (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL)`);
  }

  get(key: string): T | undefined {
    if (this.size === 0) return undefined;
    const row = this.#database.get<{ value: string }>(`SELECT value FROM ${this.#table} WHERE key = ?`, key);
    return row && (JSON.parse(row.value) as T);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** False if it has the key already, which then keeps its value. */
  add(key: string, value: T): boolean {
    const sql = `INSERT OR IGNORE INTO ${this.#table} VALUES (?, ?, ?) RETURNING 1`;
    const isNew = this.#database.all(sql, ++this.#added, key, JSON.stringify(value)).length > 0;
    if (isNew) this.size++;
    return isNew;
  }

  delete(key: string): void {
    if (this.size > 0)
      this.size -= this.#database.all(`DELETE FROM ${this.#table} WHERE key = ? RETURNING 1`, key).length;
  }

  clear(): void {
    if (this.size > 0) this.#database.run(`DELETE FROM ${this.#table}`);
    this.size = 0;
  }

  *[Symbol.iterator](): Generator<[key: string, value: T]> {
    const sql = `SELECT * FROM ${this.#table} WHERE seq > ? ORDER BY seq LIMIT ${PAGE}`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: { seq: number; key: string; value: string }[] = this.#database.all(sql, after);
      for (const { key, value } of rows) yield [key, JSON.parse(value) as T];
      after = rows.at(-1)?.seq;
    }
  }

  *keys(): Generator<string> {
    for (const [key] of this) yield key;
  }
}
