import { setFlagsFromString } from "node:v8";

/** Roughly the bytes of code that a function runs before V8 optimises it. V8's own figure is 1,800,000. */
const BUDGET = 100_000_000;

/**
 * Has V8 optimise only those of Automerge's functions that stay hot. By default the first large exchange sends so many
 * to the optimiser that compiling them takes longer than the exchange. It holds for the whole process, so it is for a
 * program's start-up to call, before Automerge loads.
 */
export function optimiseOnlyHotWasm(): void {
  setFlagsFromString(`--wasm-tiering-budget=${BUDGET}`);
}
