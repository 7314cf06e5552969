import { type Hash, hashOf, type OpId } from "@respool/model";
import type { Database } from "../database.ts";

const PAGE = 200;

export interface WaitingRow {
  id: OpId;
  text: string;
  needs: string;
  isObject: number;
}

/** One session's rows as they lie, however damaged. Writes belong in a transaction. */
export class Rows {
  readonly #database: Database;
  readonly #session: string;
  readonly #key: number;

  constructor(database: Database, session: string) {
    this.#database = database;
    this.#session = session;
    this.#key = database.column<number>("SELECT key FROM sessions WHERE id = ?", session)[0] ?? 0;
  }

  /** An op's text and label in the index. */
  op(id: OpId): { text: string; label: string | null } {
    const sql = "SELECT text, label FROM ops WHERE session = ? AND id = unhex(?)";
    const row = this.#database.get<{ text: unknown; label: string | null }>(sql, this.#key, id);
    return { text: `${row?.text}`, label: row?.label ?? null };
  }

  /** Whatever the branches and checkouts name as their heads. */
  heads(): OpId[] {
    const sql = "SELECT heads FROM branches WHERE session = ? UNION ALL SELECT head FROM checkouts WHERE session = ?";
    return [
      ...new Set(
        this.#database
          .column(sql, this.#key, this.#session)
          .join()
          .match(/[0-9a-f]{64}/g),
      ),
    ];
  }

  /** It reads the whole index. */
  isParent(id: OpId): boolean {
    const sql = "SELECT 1 FROM ops WHERE session = ? AND instr(parents, unhex(?)) > 0 LIMIT 1";
    return this.#database.get(sql, this.#key, id) !== undefined;
  }

  isWaiting(id: OpId): boolean {
    return this.#database.get("SELECT 1 FROM waiting WHERE session = ? AND id = ?", this.#key, id) !== undefined;
  }

  *waiting(): Generator<WaitingRow> {
    const sql = `SELECT rowid, * FROM waiting WHERE session = ? AND rowid > ? ORDER BY rowid LIMIT ${PAGE}`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: (WaitingRow & { rowid: number })[] = this.#database.all(sql, this.#key, after);
      yield* rows;
      after = rows.at(-1)?.rowid;
    }
  }

  /** The joins that were handed out, and whose text is not the one that their id names. */
  damagedDrafts(): OpId[] {
    const drafts = this.#database.all<{ id: OpId; text: string }>(
      "SELECT * FROM drafts WHERE session = ?",
      this.#session,
    );
    return drafts.filter(({ id, text }) => hashOf(`${text}`) !== id).map(({ id }) => id);
  }

  /** Takes a draft's text from the index. One that is sound in neither place is forgotten, and computed again if needed. */
  mendDraft(id: OpId): void {
    const { text } = this.op(id);
    this.#database.run("DELETE FROM drafts WHERE session = ? AND id IS ?", this.#session, id);
    if (hashOf(text) === id) this.#database.run("INSERT INTO drafts VALUES (?, ?, ?)", this.#session, id, text);
  }

  journal(text: string): void {
    this.#database.run("INSERT INTO journal (session, text) VALUES (?, ?)", this.#session, text);
  }

  unjournal(seq: number): void {
    this.#database.run("DELETE FROM journal WHERE seq = ?", seq);
  }

  /** Makes a document this session's. The root must come first. */
  claimDocument(id: string, isRoot: boolean): void {
    this.#database.run("UPDATE documents SET session = ? WHERE id = ?", this.#session, id);
    if (isRoot)
      this.#database.run("UPDATE documents SET rowid = (SELECT min(rowid) - 1 FROM documents) WHERE id = ?", id);
  }

  removeDocument(id: string): void {
    this.#database.run("DELETE FROM documents WHERE id = ?", id);
  }

  removeHolding(hash: Hash): void {
    this.#database.run("DELETE FROM holdings WHERE session = ? AND hash = unhex(?)", this.#key, hash);
  }

  /** Forgets what only `status` shows or a capture finds again, where it is no longer JSON. Gives whether any was. */
  mendJson(isDryRun: boolean): boolean {
    const found = [
      ["checkouts", "git", "null"],
      ["peers", "holds", "[]"],
    ].filter(([table, column, blank]) => {
      const where = `WHERE session = ? AND NOT json_valid(${column})`;
      if (!this.#database.get(`SELECT 1 FROM ${table} ${where}`, this.#session)) return false;
      if (!isDryRun) this.#database.run(`UPDATE ${table} SET ${column} = '${blank}' ${where}`, this.#session);
      return true;
    });
    return found.length > 0;
  }

  removeCheckout(folder: string): void {
    this.#database.run("DELETE FROM checkouts WHERE session = ? AND folder = ?", this.#session, folder);
  }
}

/** Whether any row of the stat cache is not what was written. A wrong stamp only costs a reading, and cannot be told. */
export function hasDamagedStats(database: Database): boolean {
  const sql = "SELECT 1 FROM stats WHERE typeof(data) != 'text' OR (path = '/' AND NOT json_valid(data)) LIMIT 1";
  return database.get(sql) !== undefined;
}

export function removeCapture(database: Database, folder: string, seq: number): void {
  database.run("DELETE FROM captures WHERE folder = ? AND seq = ?", folder, seq);
}
