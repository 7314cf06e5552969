import { statSync } from "node:fs";
import { RespoolError } from "@respool/model";
import { Database, settleStore, tryLock } from "@respool/store";
import { Outage } from "./outage.ts";
import type { Sql, Statement, Steps } from "./sql.ts";

interface Write {
  steps: Steps<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The embedded database, for one hub. Writes that come together share a commit, and so a sync of the disk. */
export class Sqlite implements Sql {
  readonly #lock: { release(): void };
  readonly #database: Database;
  readonly #inode: number;
  readonly #translated = new Map<string, string>();
  #waiting: Write[] = [];

  constructor(file: string) {
    const lock = tryLock(`${file}.lock`);
    if (!lock) {
      const hint = "Stop that one first. Several hubs need `--database`.";
      throw new RespoolError("ALREADY_RUNNING", `A hub already serves ${file}.`, hint);
    }
    this.#lock = lock;
    settleStore(file);
    this.#database = new Database(file);
    this.#database.exec(`
      PRAGMA busy_timeout = 2000; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
      PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST; PRAGMA cache_size = -16000`);
    this.#inode = statSync(file).ino;
  }

  async read<Row>(...statement: Statement): Promise<Row[]> {
    return this.#run(statement) as Row[];
  }

  write<T>(steps: Steps<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ steps, resolve, reject }) === 1) setImmediate(() => this.#commit());
    });
  }

  notify(): void {}

  listen(): void {}

  async close(): Promise<void> {
    this.#commit();
    this.#database.close();
    this.#lock.release();
  }

  #commit(): void {
    const writes = this.#waiting.splice(0);
    if (writes.length === 0) return;
    try {
      // What is written to a deleted file would be acknowledged, and lost.
      if (statSync(this.#database.path).ino !== this.#inode) throw new Error("its file was replaced");
      for (const answer of this.#database.transaction(() => writes.map((write) => this.#attempt(write)))) answer();
    } catch (error) {
      for (const { reject } of writes) reject(error instanceof Outage ? error : new Outage("database", error));
    }
  }

  /** Gives the function that answers the caller. One write's refusal leaves the others in the commit. */
  #attempt({ steps, resolve, reject }: Write): () => void {
    this.#run(["SAVEPOINT one"]);
    try {
      let step = steps.next([]);
      while (!step.done) step = steps.next(this.#run(step.value));
      this.#run(["RELEASE one"]);
      return () => resolve(step.value);
    } catch (error) {
      if (error instanceof Outage) throw error;
      this.#run(["ROLLBACK TO one"]);
      this.#run(["RELEASE one"]);
      return () => reject(error);
    }
  }

  #run([text, ...values]: Statement): unknown[] {
    const sql = this.#translated.get(text) ?? translate(text);
    this.#translated.set(text, sql);
    const plain = values.map((value) => (isList(value) ? JSON.stringify(value) : value));
    try {
      return this.#database.all(sql, ...plain);
    } catch (cause) {
      throw new Outage("database", cause);
    }
  }
}

function isList(value: unknown): value is readonly string[] {
  return Array.isArray(value);
}

function translate(text: string): string {
  return text
    .replaceAll(/\$(\d+)/g, "?$1")
    .replaceAll(/= ANY\((\?\d+)\)/g, "IN (SELECT value FROM json_each($1))")
    .replaceAll("json_array_elements(", "json_each(")
    .replaceAll("BYTEA", "BLOB");
}
