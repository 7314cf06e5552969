import type { Hash, OpId } from "@respool/model";
import type { Database } from "./database.ts";
import { Memo } from "./memo.ts";
import { storedJson } from "./row-sums.ts";

export interface ApprovalRow {
  session: string;
  branch: string;
  head: OpId;
  author: string;
}

export interface Guard {
  /** New each time it is added, so that an earlier command's results do not count. */
  id: string;
  name: string;
  command: string[];
  /** The PATH that it runs with. */
  path: string;
  /** Seconds. */
  timeout: number;
  onCheckpoint: boolean;
  /** Ignored paths that it needs, besides the usual dependency folders. */
  link: string[];
}

export interface GuardResult {
  name: string;
  ok: boolean;
  /** How it ended, in words. */
  ending: string;
  output: string;
}

/** How many results each guard keeps. */
const KEPT_RESULTS = 200;

/** What decides whether a merge may be made. None of it is read from the log, which peers can write. Writes belong in a transaction. */
export class Gates {
  readonly #database: Database;
  readonly #protected: Memo<readonly string[]>;

  constructor(database: Database) {
    this.#database = database;
    this.#protected = new Memo(database, "protections", (holder) =>
      database.column("SELECT branch FROM protections WHERE holder = ?", holder),
    );
  }

  /** `holder` is the id of a session or of a folder. */
  isProtected(holder: string, branch: string): boolean {
    return this.#protected.get(holder).includes(branch);
  }

  setProtected(holder: string, branch: string, on: boolean): void {
    if (on) this.#database.run("INSERT OR IGNORE INTO protections VALUES (?, ?)", holder, branch);
    else this.#database.run("DELETE FROM protections WHERE holder = ? AND branch = ?", holder, branch);
  }

  approve({ session, branch, head, author }: ApprovalRow): void {
    this.#database.run("INSERT OR IGNORE INTO approvals VALUES (?, ?, ?, ?)", session, branch, head, author);
  }

  approvals(session: string): ApprovalRow[] {
    return this.#database.all("SELECT * FROM approvals WHERE session = ?", session);
  }

  /** The worktree that a discard removed. */
  discarded(op: OpId): { name: string; dir: string } | undefined {
    return this.#database.get("SELECT name, dir FROM discarded_worktrees WHERE op = ?", op);
  }

  putDiscarded(op: OpId, { name, dir }: { name: string; dir: string }): void {
    this.#database.run("INSERT OR REPLACE INTO discarded_worktrees VALUES (?, ?, ?)", op, name, dir);
  }

  guards(project: string): Guard[] {
    const rows = this.#database.column<string>("SELECT guard FROM guards WHERE project = ? ORDER BY name", project);
    return rows.map((row) => storedJson<Guard>(row, "a guard"));
  }

  /** Replaces a guard of the same name. */
  putGuard(project: string, guard: Guard): void {
    this.removeGuard(project, guard.name);
    this.#database.run("INSERT INTO guards VALUES (?, ?, ?)", project, guard.name, JSON.stringify(guard));
  }

  /** Gives the guard, if there was one. */
  removeGuard(project: string, name: string): Guard | undefined {
    const guard = this.guards(project).find((known) => known.name === name);
    if (guard) this.#database.run("DELETE FROM guard_results WHERE guard = ?", guard.id);
    this.#database.run("DELETE FROM guards WHERE project = ? AND name = ?", project, name);
    return guard;
  }

  /** Whether a folder has guards or protections. */
  hasAny(folder: string): boolean {
    return this.#protected.get(folder).length > 0 || this.guards(folder).length > 0;
  }

  /** Forgets a folder's guards and protections. */
  forget(folder: string): void {
    for (const { name } of this.guards(folder)) this.removeGuard(folder, name);
    this.#database.run("DELETE FROM protections WHERE holder = ?", folder);
  }

  result(guard: string, tree: Hash): GuardResult | undefined {
    const sql = "SELECT result FROM guard_results WHERE guard = ? AND tree = ?";
    const [row] = this.#database.column<string>(sql, guard, tree);
    return row === undefined ? undefined : storedJson<GuardResult>(row, "a guard's result");
  }

  putResult(guard: string, tree: Hash, result: GuardResult): void {
    this.#database.run("INSERT OR REPLACE INTO guard_results VALUES (?, ?, ?)", guard, tree, JSON.stringify(result));
    const newest = `SELECT rowid FROM guard_results WHERE guard = ?1 ORDER BY rowid DESC LIMIT ${KEPT_RESULTS}`;
    this.#database.run(`DELETE FROM guard_results WHERE guard = ?1 AND rowid NOT IN (${newest})`, guard);
  }

  /** Whether a failure has had its message. */
  wasTold(failure: string): boolean {
    return !!this.#database.get("SELECT 1 FROM guard_notes WHERE failure = ?", failure);
  }

  /** Whether this daemon wrote the op, to tell of a failure. */
  isNote(op: OpId): boolean {
    return !!this.#database.get("SELECT 1 FROM guard_notes WHERE op = ?", op);
  }

  putNote(failure: string, op: OpId): void {
    this.#database.run("INSERT INTO guard_notes VALUES (?, ?)", failure, op);
  }
}
