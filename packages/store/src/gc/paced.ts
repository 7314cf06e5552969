import { setImmediate } from "node:timers/promises";
import type { Work } from "../work.ts";

/** In milliseconds. Nobody waits for gc as they do for a checkpoint, so it gives way far sooner than other work. */
const SLICE = 0.4;

/** Runs `steps` to its end, giving way to other work between slices. */
export async function paced(work: Work, steps: Iterable<unknown>): Promise<void> {
  let since = performance.now();
  for (const _ of steps) {
    if (performance.now() - since < SLICE) continue;
    await setImmediate();
    work.throwIfCancelled();
    since = performance.now();
  }
}
