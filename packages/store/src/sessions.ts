import { EventEmitter } from "node:events";
import { CLAIMS_BRANCH, Queue, type Trees } from "@respool/model";
import type { Database } from "./database.ts";
import { Log } from "./log.ts";
import { deleteSession, sweepKeys } from "./removal.ts";
import { HistoryCache } from "./stored-history.ts";
import type { Work } from "./work.ts";

/** A claim is no activity: a purge writes one in every session that had the content. */
const LAST_SEQ = `coalesce((SELECT seq FROM ops WHERE ops.session = sessions.key AND ops.branch != '${CLAIMS_BRANCH}'
  ORDER BY seq DESC LIMIT 1), 0)`;

/** The sessions of a store. Emits `grew` with each log that a commit has added to. */
export class Sessions extends EventEmitter<{ grew: [Log] }> {
  readonly #database: Database;
  readonly #trees: Trees;
  readonly #cache = new HistoryCache();
  readonly #logs = new Map<string, Log>();
  readonly #sweeps = new Queue();

  constructor(database: Database, trees: Trees) {
    super();
    this.#database = database;
    this.#trees = trees;
  }

  /** Call in a transaction. */
  create(id: string): Log {
    this.prepare(id);
    return this.publish(id);
  }

  /** A new session that nothing finds or lists until `publish`, so it can be filled in many commits. Call in a transaction. */
  prepare(id: string): Log {
    return this.#open(id, this.#database.run("INSERT INTO session_keys VALUES (NULL, ?, ?)", id, Date.now()));
  }

  /** Call in a transaction. */
  publish(id: string): Log {
    this.#database.run("INSERT INTO sessions SELECT id, key, NULL FROM session_keys WHERE id = ?", id);
    this.#database.onRollback(() => this.#logs.delete(id));
    return this.get(id);
  }

  /** The sessions that were prepared, and neither published nor removed. One that has been used has only lost its row. */
  unpublished(): string[] {
    return this.#database.column(
      `SELECT id FROM session_keys WHERE id NOT NULL AND id NOT IN (SELECT id FROM sessions)
        AND key NOT IN (SELECT key FROM sessions) AND id NOT IN (SELECT session FROM documents UNION SELECT session FROM checkouts)`,
    );
  }

  /** When the session was started, joined or restored in this home. */
  arrived(id: string): number {
    return this.#database.column<number>("SELECT arrived FROM session_keys WHERE id = ?", id)[0] ?? 0;
  }

  /** Call in a transaction. */
  setArrived(id: string, time: number): void {
    this.#database.run("UPDATE session_keys SET arrived = ? WHERE id = ?", time, id);
  }

  /** Removes a session, published or not. Its objects are left to `gc`, and its index to `sweep`. Call in a transaction. */
  remove(id: string): void {
    const log = this.find(id);
    deleteSession(this.#database, id, (op) => log?.index.seqOf(op) !== undefined);
    this.#database.afterCommit(() => {
      this.#logs.delete(id);
      log?.retire();
    });
  }

  /** Deletes the rows that removed sessions have left. */
  sweep(work: Work): Promise<void> {
    return this.#sweeps.run(async () => {
      const keys = this.#database.column<number>(
        "SELECT key FROM session_keys WHERE id IS NULL AND key NOT IN (SELECT key FROM sessions)",
      );
      // The ids of their cells will be given out again.
      if (keys.length > 0) await sweepKeys(this.#database, keys, work).finally(() => this.#cache.clear());
    });
  }

  /** Has every row read from the store again. */
  forgetRows(): void {
    this.#cache.clear();
    this.#database.exec("");
  }

  find(id: string): Log | undefined {
    const open = this.#logs.get(id);
    if (open) return open;
    const [key] = this.#database.column<number>("SELECT key FROM sessions WHERE id = ?", id);
    if (key === undefined || id.includes("\0")) return undefined;
    const log = this.#open(id, key);
    this.#logs.set(id, log);
    return log;
  }

  get(id: string): Log {
    const log = this.find(id);
    if (!log) throw new Error(`The store lacks session ${id}.`);
    return log;
  }

  /** The branch that a session with no checkout was last switched to. */
  currentBranch(id: string): string | undefined {
    return this.#database.column<string | null>("SELECT branch FROM sessions WHERE id = ?", id)[0] ?? undefined;
  }

  /** Call in a transaction. */
  setCurrentBranch(id: string, branch: string): void {
    this.#database.run("UPDATE sessions SET branch = ? WHERE id = ?", branch, id);
  }

  withPrefix(prefix: string): string[] {
    return this.#database.column("SELECT id FROM sessions WHERE id >= ? AND id < ? LIMIT 4", prefix, `${prefix}g`);
  }

  /** The session most recently written in a folder. One with worktrees elsewhere counts by its head here, not by their work. */
  latestIn(folder: string): string | undefined {
    const head = "(SELECT seq FROM ops WHERE ops.session = sessions.key AND ops.id = unhex(checkouts.head))";
    const hasWorktrees =
      "EXISTS (SELECT 1 FROM worktrees WHERE worktrees.session = sessions.id AND worktrees.folder != ?1)";
    const order = `coalesce(CASE WHEN ${hasWorktrees} THEN ${head} END, ${LAST_SEQ})`;
    const from = "sessions JOIN checkouts ON checkouts.session = sessions.id WHERE checkouts.folder = ?1";
    return this.#database.column<string>(`SELECT sessions.id FROM ${from} ORDER BY ${order} DESC LIMIT 1`, folder)[0];
  }

  /** Most recently written first, with the number that orders them. With `folder`, only those checked out there. */
  byActivity(folder?: string): { id: string; seq: number }[] {
    const select = `SELECT id, ${LAST_SEQ} AS seq FROM sessions`;
    return folder === undefined
      ? this.#database.all(`${select} ORDER BY seq DESC`)
      : this.#database.all(
          `${select} WHERE id IN (SELECT session FROM checkouts WHERE folder = ?) ORDER BY seq DESC`,
          folder,
        );
  }

  #open(id: string, key: number): Log {
    const log = new Log(this.#database, this.#trees, this.#cache, { id, key });
    return log.on("grew", () => this.emit("grew", log));
  }
}
