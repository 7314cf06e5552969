import { EventEmitter } from "node:events";
import {
  foldOp,
  type Hash,
  headsAfter,
  MissingObject,
  OP_VERSION,
  type Op,
  type OpId,
  type Point,
  parseOp,
  RespoolError,
  type Trees,
} from "@respool/model";
import type { Database } from "./database.ts";
import { OpIndex } from "./op-index.ts";
import { DERIVED_TABLES } from "./schema.ts";
import { type HistoryCache, StoredHistory } from "./stored-history.ts";

export interface Branch {
  name: string;
  /** Its valid ops that have no descendant on it. */
  heads: OpId[];
  /** The greatest `v` of any op on it. */
  version: number;
}

/** A session is named by its first op, so no other op can ever take that place. */
export function sessionIdOf(first: OpId): string {
  return first.slice(0, 20);
}

/** One session's log: takes ops in, and keeps what is derived from them. Emits `grew` after each commit that adds points. */
export class Log extends EventEmitter<{ grew: [] }> {
  readonly id: string;
  readonly history: StoredHistory;
  readonly index: OpIndex;
  readonly #database: Database;
  readonly #cache: HistoryCache;
  readonly #key: number;
  #announced = false;

  constructor(database: Database, trees: Trees, cache: HistoryCache, session: { id: string; key: number }) {
    super();
    this.setMaxListeners(0);
    this.id = session.id;
    this.history = new StoredHistory(database, trees, cache, session.key);
    this.index = new OpIndex(database, session.key);
    this.#database = database;
    this.#cache = cache;
    this.#key = session.key;
  }

  /** Adds an op written here, with the journal row that makes it durable. Call in a transaction. */
  append(op: Op): Point {
    const known = this.history.findPoint(op.id);
    if (known) return known;
    if ((this.branch(op.branch)?.version ?? OP_VERSION) > OP_VERSION) {
      const message = `The branch ${op.branch} holds ops from a newer Respool, so it is read-only here.`;
      throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool.");
    }
    const point = this.#fold(op);
    if (Array.isArray(point)) throw new Error(`Op ${op.id} names ops that are not here.`);
    if (point.problem !== null)
      throw new RespoolError("BAD_REQUEST", `The op is invalid: ${point.problem}.`, "Nothing was recorded.");
    this.#database.run("INSERT INTO journal (session, text) VALUES (?, ?)", this.id, op.text);
    return point;
  }

  /**
   * Adds ops that are already durable, in any order. One that names a missing op or object waits for it.
   * Gives a reason for each text that is no op of this session, or is invalid. Call in a transaction.
   */
  receive(texts: Iterable<string>): string[] {
    const problems: string[] = [];
    for (const text of texts) {
      for (const queue = [text]; queue.length > 0; ) {
        const op = parseOp(queue.pop() ?? "");
        if ("malformed" in op) problems.push(`An entry is not an op: ${op.malformed}.`);
        else if (op.parents.length === 0 && sessionIdOf(op.id) !== this.id) problems.push(`Op ${op.id} has no parent.`);
        else if (!this.history.findPoint(op.id)) {
          const point = this.#foldOrWait(op);
          if (point?.problem) problems.push(`Op ${op.id} is invalid: ${point.problem}.`);
          if (point) for (const released of this.#release(op.id)) queue.push(released);
        }
      }
    }
    return problems;
  }

  /** Objects that ops are waiting for. */
  wantedObjects(): Hash[] {
    return this.#database.column("SELECT DISTINCT needs FROM waiting WHERE session = ? AND isObject", this.#key);
  }

  waitingCount(): number {
    return this.#database.column<number>("SELECT count(*) FROM waiting WHERE session = ?", this.#key)[0] ?? 0;
  }

  branch(name: string): Branch | undefined {
    return this.#branches("AND name = ?", name)[0];
  }

  branches(): Branch[] {
    return this.#branches("ORDER BY name");
  }

  /** Discards every derived row, for `receive` to derive again in the same transaction. */
  forget(): void {
    for (const table of DERIVED_TABLES) this.#database.run(`DELETE FROM ${table} WHERE session = ?`, this.#key);
    this.#cache.clear();
  }

  #branches(condition: string, ...values: string[]): Branch[] {
    const sql = `SELECT name, heads, version FROM branches WHERE session = ? ${condition}`;
    const rows = this.#database.all<Omit<Branch, "heads"> & { heads: string }>(sql, this.#key, ...values);
    return rows.map((row) => ({ ...row, heads: JSON.parse(row.heads) as OpId[] }));
  }

  #foldOrWait(op: Op): Point | undefined {
    let needs: string;
    let isObject = 0;
    try {
      const point = this.#fold(op);
      if (!Array.isArray(point)) return point;
      needs = point[0] ?? "";
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      [needs, isObject] = [error.hash, 1];
    }
    this.#database.run(
      "INSERT OR REPLACE INTO waiting VALUES (?, ?, ?, ?, ?)",
      this.#key,
      op.id,
      op.text,
      needs,
      isObject,
    );
    return undefined;
  }

  /** Takes the texts of the ops that waited for `arrived`. */
  #release(arrived: string): string[] {
    return this.#database.column(
      "DELETE FROM waiting WHERE session = ? AND needs = ? RETURNING text",
      this.#key,
      arrived,
    );
  }

  /** Gives the new point, or the ops that must arrive first. */
  #fold(op: Op): Point | OpId[] {
    this.#announce();
    const folded = foldOp(this.history, op);
    if ("waitsFor" in folded) return folded.waitsFor;
    this.history.add(op, folded);
    const branch = this.branch(op.branch);
    const heads = JSON.stringify(headsAfter(this.history, branch?.heads ?? [], folded.point));
    const version = Math.max(op.v, branch?.version ?? OP_VERSION);
    this.#database.run("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?)", this.#key, op.branch, heads, version);
    return folded.point;
  }

  /** Arranges, once for each transaction, to tell listeners of a commit and to drop cached rows after a rollback. */
  #announce(): void {
    if (this.#announced) return;
    this.#announced = true;
    this.#database.onRollback(() => {
      this.#announced = false;
      this.#cache.clear();
    });
    this.#database.afterCommit(() => {
      this.#announced = false;
      this.emit("grew");
    });
  }
}
