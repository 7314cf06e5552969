import type { Engine } from "../engine.ts";
import { STORAGE_TURN } from "../maintain/idle-repack.ts";

/** Whatever takes whole sessions out of the store or brings them in, and `gc`, runs one at a time. */
export function inStorageTurn<T>({ turns, idleRepack, store }: Engine, task: () => Promise<T>): Promise<T> {
  idleRepack.giveWay();
  return turns.run(STORAGE_TURN, () => store.withRoom(task));
}
