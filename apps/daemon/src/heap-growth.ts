import { setFlagsFromString } from "node:v8";
import { readThreads } from "@respool/engine";

const PERCENT = 40;
const V8_DECIDES = 0;

/**
 * On a machine with much memory, V8 lets garbage grow to three times what is live before it collects any. The limit
 * is lifted during a bulk capture, where its collections would take a tenth of the cores.
 */
export function limitHeapGrowth(): void {
  const set = (busy: number): void => setFlagsFromString(`--heap-growing-percent=${busy > 0 ? V8_DECIDES : PERCENT}`);
  set(0);
  readThreads.on("busy", set);
}
