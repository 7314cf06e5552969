import { randomBytes } from "node:crypto";
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { Barrier } from "@respool/checkout";
import { hashOf } from "@respool/model";
import { Store } from "@respool/store";
import { Replica, type ReplicaName } from "@respool/sync";
import { type Config, readConfig } from "./config.ts";
import { Leases } from "./leases.ts";
import { OpenFolders } from "./open-folders.ts";
import { Following } from "./share/following.ts";
import { Turns } from "./turns.ts";

export interface EngineOptions {
  /** An existing folder, which no other engine has open. */
  home: string;
  /** Gives ops their time. Nothing but ties and display depends on it. */
  clock?: () => number;
}

/** One home, open: its store, its folders and its documents. The use cases are functions over it. */
export class Engine {
  readonly home: string;
  readonly config: Config;
  readonly clock: () => number;
  readonly store: Store;
  readonly barrier: Barrier;
  readonly replica: Replica;
  readonly folders: OpenFolders;
  readonly following: Following;
  /** How peers know this home. */
  readonly name: ReplicaName;
  /** New with each start, which lets a daemon recognise its own invites. */
  readonly instance = randomBytes(8).toString("hex");
  readonly leases = new Leases();
  readonly turns = new Turns();

  private constructor({ home, clock = Date.now }: EngineOptions, config: Config, store: Store, barrier: Barrier) {
    this.home = realpathSync(home);
    this.config = config;
    this.clock = clock;
    this.store = store;
    this.barrier = barrier;
    const host = hostname() || "localhost";
    this.name = { id: hashOf(`${host} ${this.home}`).slice(0, 12), name: host };
    this.replica = new Replica(store, this.name);
    this.folders = new OpenFolders(store, { barrier, maxFileSize: config.maxFileSize });
    this.following = new Following(this);
  }

  /** Opens the home, and rolls back any move that a crash interrupted. */
  static async open(options: EngineOptions): Promise<Engine> {
    const config = readConfig(options.home);
    const file = join(options.home, "store.db");
    // It holds private files, and the home may be open to others. SQLite gives its log the same mode.
    if (!existsSync(file)) writeFileSync(file, "", { mode: 0o600 });
    const store = new Store(file);
    const engine = new Engine(options, config, store, await Barrier.open(join(options.home, "cookies"), config.watch));
    for (const { id, dir } of store.folders.all()) {
      // One folder that cannot be put back must not stop the rest. Its next call tries again, and reports why.
      if (store.folders.intent(id) !== undefined)
        await engine.folders.use(dir, (folder) => folder.recover()).catch(() => {});
    }
    return engine;
  }

  async close(): Promise<void> {
    this.leases.close();
    await this.following.close();
    await this.folders.close();
    await this.replica.close();
    this.barrier.close();
    this.store.close();
  }
}
