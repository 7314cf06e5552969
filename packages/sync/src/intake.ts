import { setImmediate } from "node:timers/promises";
import { faultOfFirstTree, type Hash, type Op, type OpId } from "@respool/model";
import { type Log, type Store, UNCHECKED } from "@respool/store";
import { objectsNeeded } from "./objects/needs.ts";

/** How long one transaction folds ops, in milliseconds. Its commit takes about half as long again. */
const SLICE = 3;
/** A request takes several turns of the event loop, and must not wait for a slice at each. Idle turns cost microseconds. */
const TURNS_BETWEEN = 4;
/** An op with more objects is left to the puller, which can rest between them. */
const CHECKED_AT_ONCE = 100;
/** What an op waits for when its parent came at the end of a slice. */
export const LATER = "later";
/** What a first op waits for, for ever, if its tree is over a limit. */
const REFUSED = "refused";

export { UNCHECKED };

export type Report = (problem: string) => void;

/**
 * Takes a peer's ops into the log, a short transaction at a time, so that a long backlog holds up no other session.
 * An op shows only once its content is here, so every point that is visible can be put on disk.
 */
export class Intake {
  /** Whether objects have been kept since the last durable commit here. An op that shows must not lose them. */
  hasNewObjects = true;
  /** How many times an op has been left `UNCHECKED`. */
  unchecked = 0;
  /** Ops with many objects, all of which the puller has found. */
  readonly checked = new Set<OpId>();
  /** Why the session's first op cannot be taken, if it cannot. */
  refusal: string | undefined;
  onIdle: () => void = () => {};
  readonly #store: Store;
  readonly #log: Log;
  #running = 0;

  constructor(store: Store, log: Log) {
    this.#store = store;
    this.#log = log;
  }

  get isIdle(): boolean {
    return this.#running === 0;
  }

  /** Takes ops that are already durable. `texts` is read inside the transactions. */
  async take(texts: Iterator<string>, report: Report): Promise<void> {
    this.#running++;
    try {
      while (!this.#store.transaction(() => this.slice(texts, report), this.hasNewObjects)) {
        for (let turn = 0; turn < TURNS_BETWEEN; turn++) await setImmediate();
      }
    } finally {
      if (--this.#running === 0) this.onIdle();
    }
  }

  /** Takes some of `texts`, and of the ops that waited for them. True once none is left. Call in a transaction. */
  slice(texts: Iterator<string>, report: Report): boolean {
    const log = this.#log;
    const end = performance.now() + SLICE;
    let [isDone, isReleased, isPutOff, hasWritten] = [false, false, false, false];
    function* next(): Generator<string> {
      const putOff = log.release(LATER);
      do {
        const text: string | undefined = putOff.pop() ?? texts.next().value;
        [isDone, isReleased] = [text === undefined, false];
        if (text !== undefined) yield text;
      } while (putOff.length > 0 || (!isDone && performance.now() < end));
    }
    const lacks = (op: Op): Hash | undefined => {
      const isLate = isReleased && performance.now() >= end;
      [isReleased, hasWritten] = [true, true];
      isPutOff ||= isLate;
      return isLate ? LATER : (this.#lacks(op) ?? this.#refuses(op));
    };
    for (const problem of log.receive(next(), lacks)) report(problem);
    // A commit that writes nothing does not reach the disk, however durable it was asked to be.
    if (hasWritten) this.#store.database.afterCommit(() => (this.hasNewObjects = false));
    return isDone && !isPutOff;
  }

  #lacks(op: Op): Hash | undefined {
    if (this.checked.has(op.id)) return undefined;
    let count = 0;
    for (const [hash, isHeld] of objectsNeeded(this.#store, this.#log, op)) {
      if (!isHeld) return hash;
      if (++count < CHECKED_AT_ONCE) continue;
      this.unchecked++;
      return UNCHECKED;
    }
    return undefined;
  }

  /** Only a first op names a tree without listing it. */
  #refuses(op: Op): Hash | undefined {
    const fault = faultOfFirstTree(this.#store.trees, op);
    if (fault === undefined) return undefined;
    this.refusal = `the session's first tree is refused, because ${fault}`;
    return REFUSED;
  }
}

/** Passes on only the first few problems, since a peer may send any number. */
export function firstFew(report: Report): Report {
  let left = 5;
  return (problem) => {
    if (left-- > 0) report(problem);
  };
}
