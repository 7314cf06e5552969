import { EventEmitter } from "node:events";
import {
  type Folded,
  foldOp,
  type Hash,
  headsAfter,
  LIMITS,
  MissingObject,
  OP_VERSION,
  type Op,
  type OpId,
  type Point,
  parseOp,
  RespoolError,
  Trees,
  writeJoin,
} from "@respool/model";
import { Claims } from "./claims.ts";
import type { Database } from "./database.ts";
import { Held } from "./held.ts";
import { Holdings } from "./holdings.ts";
import { Memo } from "./memo.ts";
import { OpIndex } from "./op-index.ts";
import { Ranks } from "./ranks.ts";
import { storedJson } from "./row-sums.ts";
import { DERIVED_TABLES } from "./schema.ts";
import { type HistoryCache, StoredHistory } from "./stored-history.ts";
import { Waiting } from "./waiting.ts";

export interface Branch {
  name: string;
  /** Its valid ops that have no descendant on it. */
  heads: OpId[];
  /** The greatest `v` of any op on it. */
  version: number;
}

/** An object that an op needs and that has not arrived, if there is one. */
export type Lacks = (op: Op) => Hash | undefined;

/** What an op waits for until each of its objects has been looked for. */
export const UNCHECKED = "unchecked";

/** A session is named by its first op, so no other op can ever take that place. */
export function sessionIdOf(first: OpId): string {
  return first.slice(0, 20);
}

/** One session's log: takes ops in, and keeps what is derived from them. Emits `grew` after each commit that adds points. */
export class Log extends EventEmitter<{ grew: [] }> {
  readonly id: string;
  readonly history: StoredHistory;
  readonly index: OpIndex;
  readonly ranks: Ranks;
  readonly holdings: Holdings;
  readonly waiting: Waiting;
  readonly claims: Claims;
  readonly held: Held;
  /** How many times its ops have been numbered anew since it was opened. */
  rebuilds = 0;
  readonly #database: Database;
  readonly #cache: HistoryCache;
  readonly #key: number;
  readonly #byName: Memo<Branch | undefined>;
  readonly #lackedKinds = new Set<string>();
  readonly #lastJoins = new Map<string, OpId>();
  /** The branches that the ops being received have moved. Each is written once, at the end. */
  #batch: Map<string, Branch> | undefined;
  /** The history that joins read, while the claims are at this version. */
  #forJoins: { history: StoredHistory; version: number } | undefined;
  #announced = false;
  #removed = false;

  constructor(database: Database, trees: Trees, cache: HistoryCache, session: { id: string; key: number }) {
    super();
    this.setMaxListeners(0);
    this.id = session.id;
    this.history = new StoredHistory(database, trees, cache, session.key);
    this.index = new OpIndex(database, session.key);
    this.ranks = new Ranks(database, session.key, this.index);
    this.holdings = new Holdings(database, session.key);
    this.waiting = new Waiting(database, session.key);
    this.claims = new Claims(database, session.key, trees.objects);
    this.held = new Held(database, session.key);
    this.#database = database;
    this.#cache = cache;
    this.#key = session.key;
    this.#byName = new Memo(database, "branches", (name) => this.#branches("AND name = ?", name)[0]);
  }

  get isRemoved(): boolean {
    return this.#removed;
  }

  /** Refuses all further ops, and wakes whoever waits for one. */
  retire(): void {
    this.#removed = true;
    this.emit("grew");
  }

  requireUnremoved(): void {
    if (!this.#removed) return;
    throw new RespoolError(
      "UNKNOWN_SESSION",
      `Session ${this.id} was removed.`,
      "`respool sessions` lists the others.",
    );
  }

  /** Adds an op written here, with the journal row that makes it durable. Call in a transaction. */
  append(op: Op): Point {
    this.requireUnremoved();
    const branch = this.branch(op.branch);
    if ((branch?.version ?? OP_VERSION) > OP_VERSION) {
      const message = `The branch ${op.branch} holds ops from a newer Respool, so it is read-only here.`;
      throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool.");
    }
    // A head has no child on its branch, so most ops need not be looked for.
    const isNew = op.parents.length === 1 && branch?.heads.includes(op.parents[0] ?? "");
    const known = isNew ? undefined : this.history.findPoint(op.id);
    if (known) return known;
    const point = this.#index(op, this.#foldOwn(op));
    this.#journal(op);
    return point;
  }

  /**
   * The join of a branch's heads, as a draft: a usable point that is no part of the log until `publish`, or until an
   * op names it. So replicas that only watch write nothing. Call in a transaction.
   */
  join(branch: string, heads: readonly OpId[]): Point {
    const history = this.#historyForJoins();
    if (heads.length > LIMITS.parents) {
      // No op can name them all, so some are joined for good. Every replica picks the same ones.
      const { id } = this.append(writeJoin(history, branch, heads.slice(0, LIMITS.parents)));
      return this.join(branch, [id, ...heads.slice(LIMITS.parents)].sort());
    }
    const last = this.history.findPoint(this.#lastJoins.get(branch) ?? "");
    if (last && `${last.parents}` === `${heads}`) return last;
    const point = this.#draft(writeJoin(history, branch, heads));
    this.#lastJoins.set(branch, point.id);
    return point;
  }

  /** A join must not depend on which replica computes it, so it reads no content that the log says some replica lacks. */
  #historyForJoins(): StoredHistory {
    const { claims } = this;
    if (claims.isEmpty) return this.history;
    if (this.#forJoins?.version !== claims.version) {
      const { objects } = this.history.trees;
      const trees = new Trees({
        has: (hash) => objects.has(hash),
        get: (hash) => objects.get(hash),
        put: (content) => objects.put(content),
        absence: (hash) => claims.on(hash) ?? objects.absence?.(hash),
      });
      const history = new StoredHistory(this.#database, trees, this.#cache, this.#key);
      this.#forJoins = { history, version: claims.version };
      this.#lastJoins.clear();
    }
    return this.#forJoins.history;
  }

  #draft(join: Op): Point {
    this.requireUnremoved();
    const known = this.history.findPoint(join.id);
    if (known) return known;
    const folded = this.#foldOwn(join);
    this.history.add(join, folded, true);
    this.#database.run("INSERT OR IGNORE INTO drafts VALUES (?, ?, ?)", this.id, join.id, join.text);
    return folded.point;
  }

  /** Makes a draft part of the log. Any other op is left as it is. Call in a transaction. */
  publish(id: OpId): void {
    if (this.#promote(id)) this.#journal(this.history.op(id));
  }

  /**
   * Adds ops that are already durable, in any order. One waits while it names a missing op, or `lacks` an object.
   * Gives a reason for each text that is no op of this session, or is invalid. Call in a transaction.
   */
  receive(texts: Iterable<string>, lacks: Lacks = () => undefined): string[] {
    this.requireUnremoved();
    this.#batch = new Map();
    try {
      const problems = this.#receive(texts, lacks);
      for (const branch of this.#batch.values()) this.#saveBranch(branch);
      return problems;
    } finally {
      this.#batch = undefined;
    }
  }

  #receive(texts: Iterable<string>, lacks: Lacks): string[] {
    let anyWaits = this.#database.get("SELECT 1 FROM waiting WHERE session = ? LIMIT 1", this.#key) !== undefined;
    const problems: string[] = [];
    for (const text of texts) {
      for (const queue = [text]; queue.length > 0; ) {
        const op = parseOp(queue.pop() ?? "");
        if ("malformed" in op) problems.push(`An entry is not an op: ${op.malformed}.`);
        else if (op.parents.length === 0 && sessionIdOf(op.id) !== this.id) problems.push(`Op ${op.id} has no parent.`);
        else {
          const known = this.history.findPoint(op.id);
          if (known) this.#promote(op.id);
          const point = known ?? this.#foldOrWait(op, lacks);
          if (!known && point?.problem) problems.push(`Op ${op.id} is invalid: ${point.problem}.`);
          anyWaits ||= !point;
          if (point && anyWaits) for (const released of this.release(op.id)) queue.push(released);
        }
      }
    }
    return problems;
  }

  /** Adds ops that were written elsewhere and are in no document here, valid or not. Call in a transaction. */
  restore(ops: readonly Op[]): void {
    this.receive(ops.map(({ text }) => text));
    for (const op of ops) this.#journal(op);
  }

  /** The joins that were handed out and are no part of the log, oldest first. */
  drafts(): OpId[] {
    return this.#database.column("SELECT id FROM drafts WHERE session = ? ORDER BY rowid", this.id);
  }

  /** Makes a join usable, as `join` would have. Call in a transaction. */
  restoreDraft(join: Op): void {
    this.#draft(join);
  }

  /** The ops that wait for an object, with the one that each was last found to lack. They are read a page at a time. */
  *waitingForObjects(): Generator<{ id: OpId; text: string; needs: Hash }> {
    const sql = `SELECT rowid, id, text, needs FROM waiting INDEXED BY waiting_for_objects
      WHERE session = ? AND isObject AND rowid > ? ORDER BY rowid LIMIT 100`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const page: { rowid: number; id: OpId; text: string; needs: Hash }[] = this.#database.all(sql, this.#key, after);
      yield* page;
      after = page.at(-1)?.rowid;
    }
  }

  /** Takes the text of an op, if it waits. It must be received again in the same transaction. */
  stopWaiting(id: OpId): string[] {
    return this.#database.column("DELETE FROM waiting WHERE session = ? AND id = ? RETURNING text", this.#key, id);
  }

  /** Whether it has an op of this kind, which `OpIndex.ofKinds` must list. A repeated no costs no statement. */
  hasKind(kind: string): boolean {
    if (this.#lackedKinds.has(kind)) return false;
    if (!this.index.ofKinds([kind]).next().done) return true;
    this.#lackedKinds.add(kind);
    this.#database.onRollback(() => this.#lackedKinds.clear());
    return false;
  }

  waitingTexts(): string[] {
    return this.#database.column("SELECT text FROM waiting WHERE session = ?", this.#key);
  }

  waitingCount(): number {
    return this.#database.column<number>("SELECT count(*) FROM waiting WHERE session = ?", this.#key)[0] ?? 0;
  }

  branch(name: string): Branch | undefined {
    return this.#batch?.get(name) ?? this.#byName.get(name);
  }

  branches(): Branch[] {
    return this.#branches("ORDER BY name");
  }

  /** The heads of every branch. Whoever holds these holds everything, since an op shows only once its past has arrived. */
  heads(): OpId[] {
    return this.branches().flatMap(({ heads }) => heads);
  }

  /** Discards every derived row, and derives them again from `texts`, the whole log. Call in a transaction. */
  derive(texts: Iterable<string>, lacks: Lacks = () => undefined): void {
    const waiting = new Map([...this.waitingForObjects()].map(({ id, needs }) => [id, needs]));
    // Nobody has looked for the objects of an op that was set aside.
    const shown = this.waiting.hasSetAside ? new Set(this.index.all()) : undefined;
    this.rebuilds++;
    this.ranks.forget();
    for (const table of DERIVED_TABLES) this.#database.run(`DELETE FROM ${table} WHERE session = ?`, this.#key);
    this.#cache.clear();
    this.receive(texts, (op) => waiting.get(op.id) ?? (shown?.has(op.id) === false ? UNCHECKED : lacks(op)));
    for (const text of this.#database.column<string>("SELECT text FROM drafts WHERE session = ?", this.id)) {
      const join = parseOp(text);
      if ("id" in join) this.#draft(join);
    }
  }

  #branches(condition: string, ...values: string[]): Branch[] {
    const sql = `SELECT name, heads, version FROM branches WHERE session = ? ${condition}`;
    const rows = this.#database.all<Omit<Branch, "heads"> & { heads: string }>(sql, this.#key, ...values);
    return rows.map((row) => ({ ...row, heads: storedJson<OpId[]>(row.heads, `branch ${row.name}`) }));
  }

  #journal({ text }: Op): void {
    this.#database.run("INSERT INTO journal (session, text) VALUES (?, ?)", this.id, text);
  }

  #foldOwn(op: Op): Folded {
    this.#database.onRollback(() => this.#cache.clear());
    const folded = foldOp(this.history, op);
    if ("waitsFor" in folded) throw new Error(`Op ${op.id} names ops that are not here.`);
    if (folded.point.problem === null) return folded;
    throw new RespoolError("BAD_REQUEST", `The op is invalid: ${folded.point.problem}.`, "Nothing was recorded.");
  }

  #foldOrWait(op: Op, lacks: Lacks): Point | undefined {
    this.claims.note(op, false);
    let object = lacks(op);
    let needs = object;
    try {
      this.#announce();
      const folded = object === undefined ? foldOp(this.history, op) : undefined;
      if (folded && "point" in folded) return this.#index(op, folded);
      needs ??= folded?.waitsFor[0];
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      needs = object = error.hash;
    }
    const sql = "INSERT OR REPLACE INTO waiting VALUES (?, ?, ?, ?, ?)";
    this.#database.run(sql, this.#key, op.id, op.text, needs ?? "", Number(object !== undefined));
    this.waiting.noteAdded(op.text);
    return undefined;
  }

  /** Takes the texts of the ops that waited for `arrived`. They must be received again in the same transaction. */
  release(arrived: string): string[] {
    return this.#database.column(
      "DELETE FROM waiting WHERE session = ? AND needs = ? RETURNING text",
      this.#key,
      arrived,
    );
  }

  #index(op: Op, folded: Folded): Point {
    for (const named of [...op.parents, ...folded.named]) this.publish(named);
    this.history.add(op, folded);
    this.claims.note(op, true);
    this.#lackedKinds.delete(op.kind);
    this.#advanceBranch(folded.point, op.v);
    return folded.point;
  }

  /** Whether `id` was a draft, and is now in the index. */
  #promote(id: OpId): boolean {
    const point = this.history.point(id);
    if (point.kind !== "branch.joined" || !this.history.promote(id)) return false;
    this.#database.run("DELETE FROM drafts WHERE session = ? AND id = ?", this.id, id);
    this.#advanceBranch(point, OP_VERSION);
    return true;
  }

  #advanceBranch(point: Point, version: number): void {
    this.#announce();
    const branch = this.branch(point.branch);
    const heads = headsAfter(this.history, branch?.heads ?? [], point);
    const advanced = { name: point.branch, heads, version: Math.max(version, branch?.version ?? OP_VERSION) };
    if (this.#batch) this.#batch.set(advanced.name, advanced);
    else this.#saveBranch(advanced);
  }

  #saveBranch(branch: Branch): void {
    const { name, heads, version } = branch;
    this.#database.run(
      "INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?)",
      this.#key,
      name,
      JSON.stringify(heads),
      version,
    );
    this.#byName.set(name, branch);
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
