import type { Database } from "./database.ts";

export interface JournalRow {
  seq: number;
  text: string;
}

export interface DocumentRow {
  id: string;
  session: string;
  /** Its Automerge heads as last saved, sorted and joined by spaces. Empty until any of it has arrived. */
  heads: string;
}

/** The bytes of Automerge documents, and the journal of ops that are not in one yet. Writes belong in a transaction. */
export class Documents {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  journaledSessions(): string[] {
    return this.#database.column("SELECT DISTINCT session FROM journal");
  }

  journal(session: string, limit = -1): JournalRow[] {
    return this.#database.all("SELECT seq, text FROM journal WHERE session = ? ORDER BY seq LIMIT ?", session, limit);
  }

  clearJournal(session: string, upTo: number): void {
    this.#database.run("DELETE FROM journal WHERE session = ? AND seq <= ?", session, upTo);
  }

  /** A session's documents in the order that this home learnt of them, so the root comes first. */
  of(session: string): DocumentRow[] {
    return this.#database.all("SELECT * FROM documents WHERE session = ? ORDER BY rowid", session);
  }

  find(id: string): DocumentRow | undefined {
    return this.#database.get("SELECT * FROM documents WHERE id = ?", id);
  }

  put({ id, session, heads }: DocumentRow): void {
    const sql = "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET heads = excluded.heads";
    this.#database.run(sql, id, session, heads);
  }

  chunks(prefix: string): { key: string; data: Uint8Array }[] {
    const sql = "SELECT key, data FROM document_chunks WHERE key >= ? AND key < ? ORDER BY rowid";
    return this.#database.all(sql, prefix, `${prefix}\uffff`);
  }

  /** `null` removes the chunk. */
  putChunk(key: string, data: Uint8Array | null): void {
    if (data) this.#database.run("INSERT OR REPLACE INTO document_chunks VALUES (?, ?)", key, data);
    else this.#database.run("DELETE FROM document_chunks WHERE key = ?", key);
  }
}
