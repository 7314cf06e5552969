import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { Marking } from "./marking.ts";
import { paced } from "./paced.ts";
import { Plan } from "./plan.ts";
import { pruneCaptures } from "./prune.ts";
import { repack } from "./repack.ts";
import { shrink } from "./shrink.ts";
import { Sweep } from "./sweep.ts";

export interface Collected {
  /** How many objects were written again, and how many are gone. */
  repacked: number;
  dropped: number;
  /** What is needed, and missing or damaged. */
  problems: string[];
}

/**
 * Repacks, drops what nothing reaches, and gives the space back, beside other work. Each step leaves a whole store, so
 * it can be cancelled or killed anywhere. Nothing may remove a session, or rebuild one, until it ends.
 */
export function collect(store: Store, work: Work, { full = false } = {}): Promise<Collected> {
  const { objects, database } = store;
  return objects.uses.watch(work, async (uses) => {
    work.begin("Finding what is needed");
    // What is staged may be left from a call that failed.
    store.transaction(() => {}, false);
    await objects.packs.removeLeftovers();
    await paced(work, pruneCaptures(database));
    await paced(work, store.replies.prune(Date.now()));
    const marking = new Marking(store, uses);
    await paced(work, marking.all());
    const plan = new Plan();
    await paced(work, plan.make(store, marking, full));
    const unreadable = await repack(store, work, plan);
    const sweep = new Sweep(store, work, marking, plan, unreadable);
    await sweep.run();
    await shrink(database, work);
    const damaged = [...unreadable].map((hash) => `Object ${hash} does not match its hash.`);
    const problems = [...new Set([...marking.problems, ...damaged])];
    return { repacked: plan.items.length - unreadable.size, dropped: sweep.dropped.size, problems };
  });
}
