import { dirname } from "node:path";
import { roomIn } from "../reserve.ts";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { Marking } from "./marking.ts";
import { paced } from "./paced.ts";
import { type Effort, Plan, quickPacksFor } from "./plan.ts";
import { pruneCaptures } from "./prune.ts";
import { repack } from "./repack.ts";
import { shrink } from "./shrink.ts";
import { Sweep } from "./sweep.ts";

/** Finding what is needed takes time for each op, so a longer history waits for more new content. */
const WORTH_REPACKING = { bytes: 2 * 1024 * 1024, bytesPerOp: 100 };
/** Left free for SQLite's log. */
const LOG_ROOM = 4 * 1024 * 1024;

export interface Collected {
  /** How many objects were written again, and how many are gone. */
  repacked: number;
  dropped: number;
  /** What is needed, and missing or damaged. */
  problems: string[];
  /** How much more free room it would have needed to repack all that was due. */
  lacking: number;
}

/**
 * Repacks, drops what nothing reaches, and gives the space back, beside other work. Each step leaves a whole store, so
 * it can be cancelled or killed anywhere. Nothing may remove a session, or rebuild one, until it ends.
 */
export async function collect(store: Store, work: Work, effort: Effort = "usual"): Promise<Collected> {
  let [repacked, dropped] = [0, 0];
  for (;;) {
    const pass = await collectOnce(store, work, effort);
    repacked += pass.repacked;
    dropped += pass.dropped;
    // On a full disk, what one pass drops makes room for the next.
    if (pass.lacking === 0 || pass.dropped === 0) return { ...pass, repacked, dropped };
  }
}

function collectOnce(store: Store, work: Work, effort: Effort): Promise<Collected> {
  const { objects, database } = store;
  return objects.uses.watch(work, async (uses) => {
    work.begin("Finding what is needed");
    // What is staged may be left from a call that failed.
    store.transaction(() => {}, false);
    await objects.packs.removeLeftovers();
    await paced(work, pruneCaptures(database));
    await paced(work, store.replies.prune(Date.now()));
    const marking = new Marking(store, uses, effort !== "idle");
    await paced(work, marking.all());
    work.begin("Choosing what to repack");
    const plan = new Plan();
    await paced(work, plan.make(store, marking, effort, Math.max(0, roomIn(dirname(database.path)) - LOG_ROOM)));
    const unreadable = await repack(store, work, plan);
    const sweep = new Sweep(store, work, marking, plan, new Set(unreadable.keys()));
    await sweep.run();
    await shrink(database, work);
    // The file is cut when the log is copied back into it.
    await store.backfill.run();
    // A commit that makes the log longer takes twice the time to sync, so it is emptied only on request.
    if (effort === "idle") store.backfill.trim();
    else database.all("PRAGMA wal_checkpoint(TRUNCATE)");
    const problems = [...new Set([...marking.problems, ...unreadable.values()])];
    return {
      repacked: plan.items.length - unreadable.size,
      dropped: sweep.dropped.size,
      problems,
      lacking: plan.lacking,
    };
  });
}

/** Whether there is enough new content for an idle repack. */
export async function isWorthRepacking({ database, objects }: Store, work: Work): Promise<boolean> {
  const [ops = 0] = database.column<number>("SELECT coalesce(max(seq), 0) FROM ops");
  let lacking = Math.max(WORTH_REPACKING.bytes, WORTH_REPACKING.bytesPerOp * ops);
  for (const { bytes } of quickPacksFor(objects.packs.rows(), "idle")) lacking -= bytes;
  function* weigh(): Generator<void> {
    for (const { stored } of objects.looseRows()) {
      if (lacking <= 0) return;
      lacking -= stored;
      yield;
    }
  }
  await paced(work, weigh());
  return lacking <= 0;
}
