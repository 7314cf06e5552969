import { setFlagsFromString } from "node:v8";

/** On a machine with much memory, V8 lets garbage grow to three times what is live before it collects any. */
export function limitHeapGrowth(): void {
  setFlagsFromString("--heap-growing-percent=40");
}
