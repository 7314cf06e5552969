import type { AutomergeThread } from "./automerge-thread.ts";
import type { Peer } from "./peer.ts";

/** How many of a session's documents stay in memory between two pieces of work. */
const MAX_OPEN = 4;

/** Which of one session's documents are in memory, by their keys on Automerge's thread. */
export class Resident {
  readonly #thread: AutomergeThread;
  /** Least recently used first, each with the peers whose changes it may be holding back. */
  readonly #open = new Map<string, Set<Peer>>();

  constructor(thread: AutomergeThread) {
    this.#thread = thread;
  }

  has(key: string): boolean {
    if (!this.#thread.open.has(key)) this.close(key);
    return this.#open.has(key);
  }

  keep(key: string): string {
    const holding = this.#open.get(key) ?? new Set<Peer>();
    this.#open.delete(key);
    this.#open.set(key, holding);
    this.#thread.open.add(key);
    return key;
  }

  /** Notes whether changes wait for their past, now that `peer` has sent some. */
  noteHolding(key: string, peer: Peer, isHolding: boolean): void {
    if (isHolding) this.#open.get(key)?.add(peer);
    else this.#open.get(key)?.clear();
  }

  close(key: string): void {
    // What was held back is lost, and Automerge sends nothing twice on one connection.
    const holding = this.#open.get(key) ?? [];
    this.#open.delete(key);
    // It fails only if the thread has ended, and the document with it.
    if (this.#thread.open.delete(key)) this.#thread.call("close", key).catch(() => {});
    for (const { link } of holding) setImmediate(() => link.close());
  }

  trim(keep: number = MAX_OPEN): void {
    for (const key of [...this.#open.keys()].slice(0, Math.max(0, this.#open.size - keep))) this.close(key);
  }
}
