import { setTimeout as delay } from "node:timers/promises";
import { LIMITS, type OpId } from "@respool/model";
import type { Log, Store } from "@respool/store";
import type { SessionDocuments } from "./session-documents.ts";

/** How long ops that have just come get to find their objects, before any is set aside. */
const GRACE = 1000;
/** For how many such spells a download may stand still. */
const STALLED = 10;
/** Reading the log again takes at most about a tenth of the time. */
const REST = 10;
const LONGEST_REST = 600_000;

export interface WaitingRoomParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  /** Starts fetching the objects that ops wait for. */
  pull(): void;
  /** How many objects have come in the download that is under way, if one is. */
  fetched(): number | undefined;
  /** Whether the log has all of these ops. */
  holds(heads: readonly OpId[]): boolean;
  report(problem: string): void;
}

/**
 * Keeps the ops that wait within their limits. Nobody can tell an op whose past is late from one whose past is made
 * up, and honest peers pass both on, so no peer is refused. The oldest are set aside: they leave the index, stay in
 * their documents, and are read again once a daemon turns out to hold something that this one lacks.
 */
export class WaitingRoom {
  readonly #parts: WaitingRoomParts;
  /** The heads that each daemon last named. */
  readonly #named = new Map<object, readonly OpId[] | "unknown">();
  #trims = 0;
  #rest = GRACE;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(parts: WaitingRoomParts) {
    this.#parts = parts;
  }

  /** Call after taking ops in. A peer that sends too many is heard no further until this has resolved. */
  async makeRoom(): Promise<void> {
    const { store, log, pull, fetched, report } = this.#parts;
    pull();
    if (!log.waiting.isOverLimit()) return;
    // A long log can outrun its content on a slow link. Setting its start aside would only have it read again.
    for (let [count, still] = [0, 0]; still < STALLED; still++) {
      await delay(GRACE, undefined, { ref: false });
      if (this.#closed || !log.waiting.isOverLimit()) return;
      const now = fetched();
      if (now === undefined) break;
      if (now !== count) [count, still] = [now, 0];
    }
    store.transaction(() => log.waiting.setAsideOldest(), false);
    this.#trims++;
    const limits = `${LIMITS.waitingOps} ops, or ${LIMITS.waitingBytes / 2 ** 20} MiB,`;
    report(`Over ${limits} waited for earlier ops or for content. The oldest were set aside until they are needed.`);
    this.#lookSoon();
  }

  /** Notes the heads of a daemon that may write. With none, it has gone. A hub's are unknown, so it may hold any op. */
  expect(peer: object, heads?: readonly OpId[] | "unknown"): void {
    if (heads) this.#named.set(peer, heads);
    else this.#named.delete(peer);
    this.#lookSoon();
  }

  /** Gives the ops that were set aside another turn, a document at a time. */
  async #readAgain(): Promise<void> {
    const { store, log, documents } = this.#parts;
    if (!log.waiting.hasSetAside) return;
    const trims = this.#trims;
    for (const { id } of store.documents.of(log.id)) {
      if (this.#closed) return;
      await documents.takeAgain(id);
      await this.makeRoom();
    }
    if (trims === this.#trims && !this.#closed) store.transaction(() => log.waiting.forgetSetAside(), false);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #lookSoon(): void {
    if (this.#timer || this.#closed || !this.#parts.log.waiting.hasSetAside) return;
    this.#timer = setTimeout(async () => {
      const lacks = (): boolean =>
        !this.#closed && [...this.#named.values()].some((heads) => heads === "unknown" || !this.#parts.holds(heads));
      const started = performance.now();
      try {
        if (lacks()) await this.#readAgain();
        const taken = performance.now() - started;
        this.#timer = undefined;
        this.#rest = Math.min(LONGEST_REST, Math.max(REST * taken, lacks() ? 2 * this.#rest : GRACE));
        if (lacks()) this.#lookSoon();
      } catch {
        // The next write that matters reports the store's fault, and the next heads that are named bring another try.
        this.#timer = undefined;
      }
    }, this.#rest).unref();
  }
}
