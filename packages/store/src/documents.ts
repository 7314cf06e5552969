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
    return this.#database.all("SELECT id, session, heads FROM documents WHERE session = ? ORDER BY rowid", session);
  }

  root(session: string): string | undefined {
    return this.#database.column<string>(
      "SELECT id FROM documents WHERE session = ? ORDER BY rowid LIMIT 1",
      session,
    )[0];
  }

  /** The last of a session's documents of which anything has arrived. */
  newest(session: string): string | undefined {
    const sql = "SELECT id FROM documents WHERE session = ? AND heads != '' ORDER BY rowid DESC LIMIT 1";
    return this.#database.column<string>(sql, session)[0];
  }

  /** The documents that may hold ops which the log has not taken in yet. */
  unread(): DocumentRow[] {
    return this.#database.all("SELECT id, session, heads FROM documents INDEXED BY unread_documents WHERE unread");
  }

  setUnread(id: string, isUnread: boolean): void {
    this.#database.run("UPDATE documents SET unread = ? WHERE id = ?", Number(isUnread), id);
  }

  find(id: string): DocumentRow | undefined {
    return this.#database.get("SELECT id, session, heads FROM documents WHERE id = ?", id);
  }

  put({ id, session, heads }: DocumentRow): void {
    const sql =
      "INSERT INTO documents (id, session, heads) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET heads = excluded.heads";
    this.#database.run(sql, id, session, heads);
  }

  /** A document's bytes: all of it as it once was, then each change since. */
  pieces(id: string): Uint8Array[] {
    return this.#database.column(`SELECT data FROM document_chunks WHERE ${piecesOf("?1")} ORDER BY key`, id);
  }

  addPiece(id: string, data: Uint8Array): void {
    const number = `(SELECT count(*) FROM document_chunks WHERE ${piecesOf("?1")})`;
    this.#database.run(`INSERT INTO document_chunks VALUES (format('%s/%04d', ?1, ${number}), ?2)`, id, data);
  }

  removePieces(id: string): void {
    this.#database.run(`DELETE FROM document_chunks WHERE ${piecesOf("?1")}`, id);
  }

  /** The ids of a session's documents that are stored as more than one piece. */
  inPieces(session: string): string[] {
    const sql = "SELECT id FROM documents JOIN document_chunks ON key = id || '/0001' WHERE session = ?";
    return this.#database.column(sql, session);
  }
}

/** A piece's key is its document's id, a slash and its number. `0` is the character after the slash. */
function piecesOf(id: string): string {
  return `key > ${id} || '/' AND key < ${id} || '0'`;
}
