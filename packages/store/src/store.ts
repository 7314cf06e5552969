import { statSync } from "node:fs";
import { dirname } from "node:path";
import { Trees } from "@respool/model";
import { Backfill } from "./backfill.ts";
import { Database } from "./database.ts";
import { Documents } from "./documents.ts";
import { settleStore } from "./durable.ts";
import { Fence } from "./fence.ts";
import { Folders } from "./folders.ts";
import { Gates } from "./gates.ts";
import { prepareStore, STORE_FORMAT } from "./migrations.ts";
import { ObjectStore } from "./object-store.ts";
import { Recordings } from "./recordings.ts";
import { Replies } from "./replies.ts";
import { Reserve } from "./reserve.ts";
import { Secrets } from "./secrets.ts";
import { Sessions } from "./sessions.ts";
import { Shares } from "./shares.ts";
import { Sizes } from "./sizes.ts";
import { faultsIn } from "./soundness.ts";
import { Worktrees } from "./worktrees.ts";

/** Everything that a home keeps, in one SQLite file and the packs beside it. */
export class Store {
  readonly database: Database;
  readonly fence: Fence;
  readonly backfill: Backfill;
  readonly objects: ObjectStore;
  readonly trees: Trees;
  readonly sessions: Sessions;
  readonly documents: Documents;
  readonly folders: Folders;
  readonly gates: Gates;
  readonly recordings: Recordings;
  readonly replies: Replies;
  readonly secrets: Secrets;
  readonly reserve: Reserve;
  readonly shares: Shares;
  readonly sizes: Sizes;
  readonly worktrees: Worktrees;

  constructor(path: string) {
    this.reserve = new Reserve(dirname(path));
    // Opening the store takes room too.
    this.reserve.spend();
    settleStore(path);
    this.database = new Database(path);
    this.fence = new Fence(this.database);
    try {
      this.fence.requireDown();
      prepareStore(this.database);
      // SQLite opens for reading what it cannot open for writing, and would never try again.
      this.database.run("DELETE FROM loans WHERE false");
    } catch (error) {
      this.database.close();
      throw error;
    }
    this.backfill = new Backfill(this.database);
    this.objects = new ObjectStore(this.database);
    this.trees = new Trees(this.objects);
    this.sessions = new Sessions(this.database, this.trees);
    this.documents = new Documents(this.database);
    this.folders = new Folders(this.database);
    this.gates = new Gates(this.database);
    this.recordings = new Recordings(this.database);
    this.replies = new Replies(this.database);
    this.secrets = new Secrets(this.database);
    this.shares = new Shares(this.database);
    this.sizes = new Sizes(this.database);
    this.worktrees = new Worktrees(this.database);
  }

  /** Commits `work` together with every staged object. Unless `durable` is false, all of it is on disk on return. */
  transaction<T>(work: () => T, durable = true): T {
    return this.database.transaction(() => {
      const result = work();
      this.objects.flush();
      return result;
    }, durable);
  }

  /** Makes a durable write that changes nothing, to find out whether one can be made. */
  probe(): void {
    this.transaction(() => this.database.exec(`PRAGMA user_version = ${STORE_FORMAT}`));
  }

  /** Runs work that gives room back, or must not fail. On a full disk it gets the reserve, and the room of SQLite's log. */
  withRoom<T>(task: () => Promise<T>): Promise<T> {
    return this.reserve.hold(() => {
      try {
        if (this.reserve.spend()) this.database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
      } catch {
        // The write that needed the room reports its own failure.
      }
      return task();
    });
  }

  /** The size of its files. */
  bytes(): number {
    const files = ["", "-wal", "-shm"].map((end) => statSync(this.database.path + end, { throwIfNoEntry: false }));
    const [packed = 0] = this.database.column<number>("SELECT total(bytes) FROM packs");
    return files.reduce((sum, file) => sum + (file?.size ?? 0), packed);
  }

  /** What is wrong with SQLite's own file. If anything is, the store takes no more writes. */
  check(): string[] {
    const faults = faultsIn(this.database);
    if (faults.length > 0) this.fence.raise();
    return faults;
  }

  close(): void {
    this.backfill.close();
    try {
      // Open statements keep SQLite from folding its log in by itself, which would leave megabytes beside the store.
      this.database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // The log stays, and the next start reads it.
    }
    this.objects.packs.close();
    this.database.close();
  }
}
