import type { Hash } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

/** A checkout that Respool made for one agent, and may delete. */
export interface WorktreeRow {
  folder: string;
  session: string;
  name: string;
  /** The folder that it was made from, which is no worktree. Null in a session that had no checkout. */
  origin: string | null;
  /** The agents' settings files that were copied into it, by path. */
  settings: Record<string, Hash>;
  /** When it was made, until its files are known to be on the disk. */
  unflushedSince: number | null;
}

/** Worktrees, and the folders in which new ones are being written. Writes belong in a transaction. */
export class Worktrees {
  readonly #database: Database;
  readonly #byFolder: Memo<WorktreeRow | undefined>;

  constructor(database: Database) {
    this.#database = database;
    this.#byFolder = new Memo(database, "worktrees", (folder) => this.#select("WHERE folder = ?", folder)[0]);
  }

  all(): WorktreeRow[] {
    return this.#select("ORDER BY name");
  }

  in(folder: string): WorktreeRow | undefined {
    return this.#byFolder.get(folder);
  }

  add({ folder, session, name, origin, settings, unflushedSince }: WorktreeRow): void {
    const sql = "INSERT INTO worktrees VALUES (?, ?, ?, ?, ?, ?)";
    this.#database.run(sql, folder, session, name, origin, JSON.stringify(settings), unflushedSince);
  }

  setFlushed(folder: string): void {
    this.#database.run("UPDATE worktrees SET unflushedSince = NULL WHERE folder = ?", folder);
  }

  /** Forgets the folder, with its checkouts and recordings. The logs keep all that was recorded there. */
  remove(folder: string): void {
    for (const table of ["ties", "marks"])
      this.#database.run(
        `DELETE FROM ${table} WHERE recording IN (SELECT key FROM recordings WHERE folder = ?)`,
        folder,
      );
    for (const table of ["worktrees", "recordings", "checkouts", "captures", "left_alone", "intents", "roots", "stats"])
      this.#database.run(`DELETE FROM ${table} WHERE folder = ?`, folder);
    this.#database.run("DELETE FROM folders WHERE id = ?", folder);
  }

  staged(): string[] {
    return this.#database.column("SELECT dir FROM staged_worktrees");
  }

  setStaged(dir: string, isStaged: boolean): void {
    const sql = isStaged ? "INSERT INTO staged_worktrees VALUES (?)" : "DELETE FROM staged_worktrees WHERE dir = ?";
    this.#database.run(sql, dir);
  }

  #select(clause: string, ...values: string[]): WorktreeRow[] {
    const sql = `SELECT * FROM worktrees ${clause}`;
    const rows = this.#database.all<Omit<WorktreeRow, "settings"> & { settings: string }>(sql, ...values);
    return rows.map((row) => ({ ...row, settings: storedJson<WorktreeRow["settings"]>(row.settings, "a worktree") }));
  }
}
