import type { Engine } from "../engine.ts";

/** Whatever takes whole sessions out of the store or brings them in, and `gc`, runs one at a time. */
export function inStorageTurn<T>({ turns }: Engine, task: () => Promise<T>): Promise<T> {
  return turns.run("storage", task);
}
