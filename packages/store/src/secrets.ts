import { createHmac, randomBytes } from "node:crypto";
import type { OpId } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

/** Each costs one more search of every text that the session records. */
const MOST_SOUGHT = 100;

export interface Secret {
  placeholder: string;
  kind: string;
  /** With no escapes. */
  value: string;
  /** It is also looked for where nothing around it shows it to be a secret. */
  isSought: boolean;
}

export interface SecretCount {
  kind: string;
  count: number;
}

/** Where a placeholder stands in one of an op's texts. `written` is what stood there, if that was not just the value. */
export type Place = [offset: number, placeholder: string, written?: string];
/** By the name of each text, in order. */
export type Places = Record<string, Place[]>;

/** Has SQLite overwrite the space that `write` frees. That costs too much for every table. */
export function leavingNoTrace(database: Database, write: () => void): void {
  const [before = 0] = database.column<number>("SELECT * FROM pragma_secure_delete");
  database.exec("PRAGMA secure_delete = ON");
  try {
    write();
  } finally {
    database.exec(`PRAGMA secure_delete = ${["OFF", "ON", "FAST"][before]}`);
  }
}

/** The values that were taken out of this home's ops. Nothing here syncs. Writes belong in a transaction. */
export class Secrets {
  readonly #database: Database;
  readonly #key: Memo<Uint8Array>;
  readonly #sought: Memo<readonly Secret[] | undefined>;

  constructor(database: Database) {
    this.#database = database;
    this.#key = new Memo(database, "secret_key", () => this.#readKey());
    this.#sought = new Memo(database, "secrets", (session) => this.#readSought(session));
  }

  /** A hash, in hex, that only this home can work out. So it lets nobody test a guess at the text. */
  keyed(text: string): string {
    return createHmac("sha256", this.#key.get()).update(text, "utf16le").digest("hex");
  }

  hasAny(session: string): boolean {
    return this.#sought.get(session) !== undefined;
  }

  /** The latest of a session's values that are looked for. */
  sought(session: string): readonly Secret[] {
    return this.#sought.get(session) ?? [];
  }

  /** How many different values of each kind a session has. */
  counts(session: string): SecretCount[] {
    const sql = "SELECT kind, count(*) AS count FROM secrets WHERE session = ? GROUP BY kind ORDER BY kind";
    return this.hasAny(session) ? this.#database.all(sql, session) : [];
  }

  find(session: string, placeholder: string): Secret | undefined {
    return this.#select("session = ? AND placeholder = ?", session, placeholder)[0];
  }

  placesIn(session: string, op: OpId): Places | undefined {
    if (!this.hasAny(session)) return undefined;
    const sql = "SELECT places FROM redactions WHERE session = ? AND op = ?";
    const [places] = this.#database.column<string>(sql, session, op);
    return places === undefined ? undefined : storedJson<Places>(places, "a message's secrets");
  }

  add(session: string, op: OpId, places: Places, secrets: Iterable<Secret>): void {
    leavingNoTrace(this.#database, () => {
      this.#database.run("INSERT OR IGNORE INTO redactions VALUES (?, ?, ?)", session, op, JSON.stringify(places));
      for (const { placeholder, kind, value, isSought } of secrets) {
        const row = [session, placeholder, kind, JSON.stringify(value), Number(isSought)];
        this.#database.run("INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?, ?)", ...row);
      }
    });
  }

  #readKey(): Uint8Array {
    const [stored] = this.#database.column<Uint8Array>("SELECT key FROM secret_key");
    const key = stored ?? randomBytes(32);
    if (!stored) this.#database.transaction(() => this.#database.run("INSERT INTO secret_key VALUES (?)", key));
    return key;
  }

  #readSought(session: string): Secret[] | undefined {
    if (!this.#database.get("SELECT 1 FROM secrets WHERE session = ? LIMIT 1", session)) return undefined;
    return this.#select(`session = ? AND isSought ORDER BY rowid DESC LIMIT ${MOST_SOUGHT}`, session);
  }

  #select(condition: string, ...values: string[]): Secret[] {
    const sql = `SELECT placeholder, kind, value, isSought FROM secrets WHERE ${condition}`;
    const rows = this.#database.all<Omit<Secret, "isSought"> & { isSought: number }>(sql, ...values);
    return rows.map((row) => ({
      ...row,
      value: storedJson<string>(row.value, "a secret"),
      isSought: row.isSought === 1,
    }));
  }
}
