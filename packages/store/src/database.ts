import { DatabaseSync } from "@photostructure/sqlite";
import { messageOf } from "@respool/model";
import { failureOf, isBusy, isCutShort } from "./database-failures.ts";

export type Value = string | number | Uint8Array | null;

type Connection = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<Connection["prepare"]>;

const WRITTEN_TABLE = /\b(?:INTO|DELETE\s+FROM|(?<!DO\s)UPDATE(?:\s+OR\s+\w+)?)\s+(\w+)/i;

/** Held, since collecting a connection would close it. */
const neverClosed = new Set<Connection>();

/** Grows whenever a table may have changed. */
export interface Version {
  count: number;
}

/**
 * One SQLite file; the only code that knows the driver. The driver cuts text at a NUL character,
 * so text columns hold only JSON and checked names.
 */
export class Database {
  readonly path: string;
  /** Called after every commit. It must not throw. */
  onCommit: (() => void) | undefined;
  /** Called whenever SQLite meets damage. It must not throw. */
  onDamage: (() => void) | undefined;
  /** Called before every transaction, which it refuses by throwing. */
  beforeWrite: (() => void) | undefined;
  readonly #connection: Connection;
  readonly #statements = new Map<string, { statement: Statement; writes: Version | undefined }>();
  readonly #versions = new Map<string, Version>();
  #outcomes: { committed?: () => void; rolledBack?: () => void }[] | undefined;
  #durable = true;
  /** A commit has failed after it was written, so a restart might find it made. */
  #isInDoubt = false;

  constructor(path: string) {
    this.path = path;
    this.#connection = this.#attempt(() => new DatabaseSync(path));
  }

  get inTransaction(): boolean {
    return this.#outcomes !== undefined;
  }

  /** It follows this connection's statements, and no trigger of the schema writes. */
  versionOf(table: string): Version {
    const version = this.#versions.get(table) ?? { count: 0 };
    this.#versions.set(table, version);
    return version;
  }

  exec(sql: string): void {
    this.#changeAll();
    this.#attempt(() => this.#connection.exec(sql));
  }

  /** Runs a statement, and gives the id of the last row inserted. */
  run(sql: string, ...values: Value[]): number {
    return this.#attempt(() => Number(this.#prepare(sql).run(...values).lastInsertRowid));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#attempt(() => this.#prepare(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#attempt(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** The first column of every row. */
  column<T extends Value>(sql: string, ...values: Value[]): T[] {
    return this.all<Record<string, T>>(sql, ...values).map((row) => Object.values(row)[0] as T);
  }

  /**
   * Runs `work` atomically; inside another transaction it becomes part of that one. Unless `durable` is false, the
   * data is on disk when this returns. The log is written in order, so a durable commit covers all earlier ones.
   */
  transaction<T>(work: () => T, durable = true): T {
    if (this.#outcomes) return work();
    this.beforeWrite?.();
    this.settle();
    this.#setDurable(durable);
    this.run("BEGIN IMMEDIATE");
    const outcomes: { committed?: () => void; rolledBack?: () => void }[] = [];
    this.#outcomes = outcomes;
    let result: T;
    let isCommitting = false;
    try {
      result = work();
      isCommitting = true;
      this.run("COMMIT");
    } catch (error) {
      this.#outcomes = undefined;
      this.#changeAll();
      for (const outcome of outcomes.reverse()) outcome.rolledBack?.();
      if (this.#connection.isTransaction) this.exec("ROLLBACK");
      if (isCommitting) this.#disown(error);
      throw error;
    }
    this.#outcomes = undefined;
    this.onCommit?.();
    for (const outcome of outcomes) {
      try {
        outcome.committed?.();
      } catch (error) {
        // The commit is made. A caller that heard of a failure would take its files back.
        process.emitWarning(`Work that follows a commit failed: ${messageOf(error)}`);
      }
    }
    return result;
  }

  /** Throws unless it is certain that no commit which was reported as failed can show after a restart. */
  settle(): void {
    if (!this.#isInDoubt) return;
    try {
      // After a failed sync the system may never write those pages, and a gap in the log would hide all later commits.
      this.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // The commit below decides.
    }
    this.#overwrite();
    this.#isInDoubt = false;
  }

  /** Runs `committed` once the open transaction has committed, or now if there is none. It must not throw. */
  afterCommit(committed: () => void): void {
    if (this.#outcomes) this.#outcomes.push({ committed });
    else committed();
  }

  /** Lets state in memory be put back if the open transaction fails. */
  onRollback(rolledBack: () => void): void {
    this.#outcomes?.push({ rolledBack });
  }

  /**
   * Closing copies SQLite's log back and deletes it. Where its shared memory could not be set up, as on a full disk, it
   * can take the log for empty, and delete every commit in it. So a connection that cannot read stays open.
   */
  close(): void {
    try {
      this.#connection.exec("PRAGMA user_version");
    } catch (error) {
      const isUnread = !isBusy(error) && failureOf(this.path, error).code === "STORE_FAILED";
      if (isUnread) return void neverClosed.add(this.#connection);
    }
    this.#connection.close();
  }

  #setDurable(durable: boolean): void {
    if (durable !== this.#durable)
      this.#attempt(() => this.#connection.exec(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`));
    this.#durable = durable;
  }

  /** SQLite forgets a commit that has failed, but leaves it in the log. If it is whole there, the next start takes it. */
  #disown(error: unknown): void {
    this.#isInDoubt = !isCutShort(error instanceof Error ? error.cause : undefined);
    try {
      if (this.#isInDoubt) this.settle();
      else this.#overwrite();
    } catch {
      // The caller hears of the first failure.
    }
  }

  /** Makes a durable commit that changes nothing. In the log it takes the place of one that has failed. */
  #overwrite(): void {
    this.#setDurable(true);
    this.exec(`PRAGMA user_version = ${this.get<{ user_version: number }>("PRAGMA user_version")?.user_version}`);
  }

  #prepare(sql: string): Statement {
    let prepared = this.#statements.get(sql);
    if (!prepared) {
      const table = WRITTEN_TABLE.exec(sql)?.[1];
      prepared = { statement: this.#connection.prepare(sql), writes: table ? this.versionOf(table) : undefined };
      this.#statements.set(sql, prepared);
    }
    if (prepared.writes) prepared.writes.count++;
    return prepared.statement;
  }

  #changeAll(): void {
    for (const version of this.#versions.values()) version.count++;
  }

  #attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (cause) {
      const failure = failureOf(this.path, cause);
      if (failure.code === "STORE_DAMAGED") this.onDamage?.();
      throw failure;
    }
  }
}

/** Takes a lock that the system drops when this process ends, however it ends. `undefined` if another holds it. */
export function tryLock(path: string): { release(): void } | undefined {
  let connection: Connection | undefined;
  try {
    connection = new DatabaseSync(path);
    // A journal on disk would need room there.
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { release: connection.close.bind(connection) };
  } catch (cause) {
    connection?.close();
    if (isBusy(cause)) return undefined;
    throw failureOf(path, cause);
  }
}
