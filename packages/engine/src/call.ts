import type { Work } from "@respool/store";

/** One request to the engine. */
export interface Call {
  author: string;
  work: Work;
  /** Given the result inside the transaction that makes it true, so that both are stored or neither is. */
  remember?: (result: unknown) => void;
}

/** Whose work a change is. */
export interface Credit {
  author: string;
  /** Null for `outside`. */
  session: string | null;
}

/** Whoever changes files between an agent's tools. */
export const OUTSIDE: Credit = { author: "outside", session: null };

export function settle<T>(call: Call, result: T): T {
  call.remember?.(result);
  return result;
}
