import { type Collected, collect, type Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import { inStorageTurn } from "../storage/turn.ts";

export interface Gc extends Collected {
  /** The size of the store's files. */
  bytesBefore: number;
  bytesAfter: number;
}

/** Makes the store as small as it can be. It takes turns with whatever removes, restores or rebuilds sessions. */
export function gc(engine: Engine, work: Work, { full }: { full?: boolean }): Promise<Gc> {
  const { store } = engine;
  return inStorageTurn(engine, async () => {
    work.throwIfCancelled();
    const bytesBefore = store.bytes();
    await engine.replica.compact();
    const collected = await collect(store, work, { full });
    return { bytesBefore, bytesAfter: store.bytes(), ...collected };
  });
}
