/** What a conversation leaves for its fork. With `session`, the fork goes on there and gets none of its own. */
export interface Bequest {
  forkOf: string;
  restoresFiles: boolean;
  session?: string;
  author?: string;
}

interface ProcessState {
  claimed: WeakSet<object>;
  bequest?: Bequest;
}

const KEY = Symbol.for("respool.pi");

/** What all copies of the extension share. Pi may load this module afresh for each conversation. */
export function processState(): ProcessState {
  const global = globalThis as { [KEY]?: ProcessState };
  global[KEY] ??= { claimed: new WeakSet() };
  return global[KEY];
}
