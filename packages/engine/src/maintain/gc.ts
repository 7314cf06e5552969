import { type Collected, collect, type Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import { finishErasing } from "../purge/erase.ts";
import { applyRetention, type Pruned } from "../storage/retention.ts";
import { inStorageTurn } from "../storage/turn.ts";

export interface Gc extends Collected {
  /** The size of the store's files. */
  bytesBefore: number;
  bytesAfter: number;
  /** The sessions that retention took first. */
  removed: Pruned["removed"];
}

/** Applies retention, and makes the store as small as it can be. It takes turns with whatever removes, restores or rebuilds sessions. */
export function gc(engine: Engine, work: Work, { full }: { full?: boolean }): Promise<Gc> {
  const { store } = engine;
  return inStorageTurn(engine, async () => {
    work.throwIfCancelled();
    const bytesBefore = store.bytes();
    const { removed } = await applyRetention(engine, work, {});
    await store.sessions.sweep(work);
    await engine.replica.compact();
    const collected = await collect(store, work, full ? "full" : "usual");
    if (store.objects.absences.isErasing && collected.problems.length === 0) await finishErasing(engine, work);
    engine.upkeep.shrunk();
    const bytesAfter = store.bytes();
    if (collected.repacked > 0) store.transaction(() => store.sizes.outdate(), false);
    return { bytesBefore, bytesAfter, removed, ...collected };
  });
}
