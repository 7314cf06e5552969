import { randomBytes } from "node:crypto";
import { appendFileSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { Barrier } from "@respool/checkout";
import { hashOf } from "@respool/model";
import { Store } from "@respool/store";
import { Replica } from "@respool/sync";
import { readConfig } from "./config.ts";
import type { Engine } from "./engine.ts";
import { Leases } from "./leases.ts";
import { IdleRepack } from "./maintain/idle-repack.ts";
import { OpenFolders } from "./open-folders.ts";
import { resumeErasing } from "./purge/erase.ts";
import { Tails } from "./recording/tails.ts";
import { Scratches } from "./scratch/scratches.ts";
import { Follower } from "./share/follower.ts";
import { Screening } from "./share/screening.ts";
import { Keeper } from "./storage/keeper.ts";
import { Turns } from "./turns.ts";
import { Flushes } from "./worktree/flushes.ts";
import { recoverWorktrees } from "./worktree/recover.ts";

export interface EngineOptions {
  /** An existing folder, which no other engine has open. */
  home: string;
  /** Gives ops their time. Nothing but ties and display depends on it. */
  clock?: () => number;
}

/** Opens a home, and rolls back any move that a crash interrupted. */
export async function openEngine({ clock = Date.now, ...options }: EngineOptions): Promise<Engine> {
  const home = realpathSync(options.home);
  const config = readConfig(home);
  const file = join(home, "store.db");
  // It holds private files, and the home may be open to others. SQLite gives its log the same mode.
  appendFileSync(file, "", { mode: 0o600 });
  const store = new Store(file);
  await store.objects.packs.removeLeftovers();
  const barrier = await Barrier.open(join(home, "cookies"), config.watch);
  const host = hostname() || "localhost";
  const name = { id: hashOf(`${host} ${home}`).slice(0, 12), name: host };

  const turns = new Turns();

  const engine: Engine = {
    home,
    config,
    clock,
    store,
    barrier,
    name,
    instance: randomBytes(8).toString("hex"),
    replica: new Replica(store, name, (log, work) => screening.run(log, work)),
    folders: new OpenFolders(store, { barrier, maxFileSize: config.maxFileSize }),
    leases: new Leases(),
    turns,
    idleRepack: new IdleRepack(store, turns, config.repackAfter),
    tails: new Tails(),
    flushes: new Flushes(store),
    scratches: new Scratches(store, home),
    get following() {
      return follower;
    },
    get screening() {
      return screening;
    },
    get upkeep() {
      return upkeep;
    },
    async close() {
      await stopErasing?.();
      await engine.idleRepack.close();
      await upkeep.close();
      await engine.scratches.close();
      await engine.tails.close();
      engine.leases.close();
      await follower.close();
      await engine.folders.close();
      await engine.flushes.close();
      await engine.replica.close();
      barrier.close();
      // While a loan is noted, damage to the row of one of its packs would have that pack deleted as a leftover.
      await store.objects.packs.removeLeftovers().catch(() => {});
      store.close();
    },
  };
  const follower = new Follower(engine);
  const screening = new Screening(engine);
  const upkeep = new Keeper(engine);

  let stopErasing: (() => Promise<void>) | undefined;
  await recover(engine).catch(async (error: unknown) => {
    await engine.close();
    throw error;
  });
  stopErasing = resumeErasing(engine);
  return engine;
}

async function recover(engine: Engine): Promise<void> {
  const { store, folders } = engine;
  for (const { id, dir } of store.folders.all()) {
    // One folder that cannot be put back must not stop the rest. Its next call tries again, and reports why.
    if (store.folders.intent(id) !== undefined) await folders.use(dir, (folder) => folder.recover()).catch(() => {});
  }
  await recoverWorktrees(engine);
}
