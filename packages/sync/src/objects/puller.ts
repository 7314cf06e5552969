import { setTimeout as delay } from "node:timers/promises";
import { type Hash, type OpId, parseOp } from "@respool/model";
import { type Log, type Progress, type Store, Work } from "@respool/store";
import { firstFew, type Intake, UNCHECKED } from "../intake.ts";
import { isLiveDaemon, type Peer } from "../peer.ts";
import { BadObject } from "./checks.ts";
import { type Lister, objectsNeeded } from "./needs.ts";
import { Download } from "./transfer.ts";

/** How long a peer may take over one reply before the next peer is asked too. */
const STALL = 1000;
/** Fewer ops than this may as well wait for their objects. */
const BACKLOG = 100;
const FIRST_RETRY = 1000;
const LONGEST_RETRY = 60_000;
const MAY_NAME_OBJECTS = /"(object|changes|tree)"/;

/** Gets the objects that a session's ops are waiting for, from whichever peers have them. */
export class Puller {
  /** Why the last attempt failed here, until one succeeds. */
  failure: { error: unknown } | undefined;
  /** Called with each failure, and whenever there is nothing more to get for now. */
  onRest: () => void = () => {};
  readonly #store: Store;
  readonly #log: Log;
  readonly #intake: Intake;
  readonly #peers: ReadonlySet<Peer>;
  readonly #report: (peer: string, message: string) => void;
  readonly #list: Lister;
  readonly #stopping = new AbortController();
  /** Peers whose download goes on apart, and whether a round has passed them over since. */
  readonly #slow = new Map<Peer, boolean>();
  /** Objects that ops which are about to be taken in will need. */
  #foreseen = new Set<Hash>();
  #work: Work | undefined;
  #running: Promise<void> | undefined;
  #again = false;
  #rounds = 0;
  /** The last round that found nothing more to get. */
  #calmRound = 0;
  #retry: { timer: NodeJS.Timeout; delay: number } | undefined;

  constructor(
    store: Store,
    log: Log,
    intake: Intake,
    peers: ReadonlySet<Peer>,
    report: (peer: string, message: string) => void,
    list: Lister,
  ) {
    this.#list = list;
    this.#store = store;
    this.#log = log;
    this.#intake = intake;
    this.#peers = peers;
    this.#report = report;
  }

  get progress(): Progress | null {
    return this.#work?.progress ?? null;
  }

  /** Brings the session's holdings up to date. */
  list(): Promise<void> {
    return this.#list(this.#log, new Work(this.#stopping.signal));
  }

  /** Starts pulling, or has the pull in hand look once more when it ends. */
  poke(): void {
    this.#again = true;
    if (this.#running || this.#stopping.signal.aborted) return;
    this.#work ??= new Work(this.#stopping.signal);
    this.#running = this.#run(this.#work);
  }

  /** Starts pulling. The function that it gives tells whether `peer` has given all it can of what is needed now. */
  drain(peer: Peer): () => boolean {
    const before = this.#rounds;
    this.poke();
    return () => this.#calmRound > before && !this.#slow.has(peer);
  }

  /**
   * Fetches what a backlog of ops will need before they are taken in, which spares each the writes of waiting. It gives
   * up after a while, and whatever is still lacking then is waited for as usual.
   */
  async prefetch(texts: readonly string[]): Promise<void> {
    if (texts.length < BACKLOG) return;
    const work = new Work();
    const hashes: Hash[] = [];
    for (const text of texts) {
      const op = MAY_NAME_OBJECTS.test(text) ? parseOp(text) : undefined;
      for (const [hash, isHeld] of op && "id" in op ? objectsNeeded(this.#store, this.#log, op) : []) {
        if (!isHeld) hashes.push(hash);
        await work.advance(0);
      }
    }
    for (const hash of hashes) this.#foreseen.add(hash);
    if (hashes.length > 0) this.poke();
    if (this.#running && this.#slow.size === 0)
      await Promise.race([this.#running, delay(STALL, undefined, { ref: false })]);
  }

  /** For whoever waits for objects. `earlier` is `failure` as it was when the wait began. */
  throwIfFailedSince(earlier: Puller["failure"]): void {
    if (this.failure && this.failure !== earlier) throw this.failure.error;
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #run(work: Work): Promise<void> {
    try {
      while (this.#again) {
        this.#again = false;
        const round = ++this.#rounds;
        if (await this.#round(work)) this.#again = true;
        else {
          this.#calmRound = round;
          this.onRest();
        }
      }
      this.failure = undefined;
    } catch (error) {
      this.#fail(error);
    }
    this.#running = undefined;
    if (this.#slow.size === 0) this.#work = undefined;
  }

  /** Nothing else may poke again once a disk has room. */
  #fail(error: unknown): void {
    const delay = this.failure && this.#retry ? Math.min(2 * this.#retry.delay, LONGEST_RETRY) : FIRST_RETRY;
    clearTimeout(this.#retry?.timer);
    this.#retry = { timer: setTimeout(() => this.poke(), delay).unref(), delay };
    this.failure = { error };
    this.onRest();
  }

  /** Whether another round may get further. A body or a tree node that came may name more. */
  async #round(work: Work): Promise<boolean> {
    const [store, log, intake] = [this.#store, this.#log, this.#intake];
    if (this.#foreseen.size === 0 && log.waitingForObjects().next().done) return false;
    await this.list();
    const wanted = this.#foreseen;
    this.#foreseen = new Set();
    /** What each op has to have before it is tried again. */
    const waiting = new Map<OpId, Hash | undefined>();
    for (const { id, text, needs } of log.waitingForObjects()) {
      const op = parseOp(text);
      let lacked: Hash | undefined;
      for (const [hash, isHeld] of "id" in op ? objectsNeeded(store, log, op) : []) {
        if (!isHeld) {
          lacked = hash;
          wanted.add(hash);
        }
        await work.advance(0);
      }
      if (needs === UNCHECKED && lacked === undefined) intake.checked.add(id);
      waiting.set(id, lacked);
      await work.advance(0);
    }
    if (!work.progress) work.begin("Fetching files");

    let added = 0;
    // Whoever spoke last most likely wrote these ops.
    for (const peer of [...this.#peers].filter(isLiveDaemon).sort((a, b) => b.link.heard - a.link.heard)) {
      if (this.#slow.has(peer)) this.#slow.set(peer, true);
      else added += await this.#download(peer, wanted, work);
    }
    work.throwIfCancelled();
    const { unchecked } = intake;
    function* ready(): Generator<string> {
      for (const [id, lacked] of waiting) {
        if (work.signal?.aborted) return;
        if (lacked === undefined || log.holdings.has(lacked)) yield* log.stopWaiting(id);
      }
    }
    await intake.take(
      ready(),
      firstFew((problem) => this.#report("a peer", problem)),
    );
    return added > 0 || intake.unchecked > unchecked;
  }

  /** Gives how many objects came. A peer that is slow to reply is left to finish apart, so that it holds up no other. */
  async #download(peer: Peer, wanted: Set<Hash>, work: Work): Promise<number> {
    const download = new Download(this.#store, this.#log, this.#intake, peer.link, work);
    const ended = download.fetch(wanted).then(
      () => true,
      (error: unknown) => {
        if (!(error instanceof BadObject)) throw error;
        peer.link.close(error.message);
        return true;
      },
    );
    for (let replies = -1; replies < download.replies; ) {
      replies = download.replies;
      if (await Promise.race([ended, delay(STALL, false, { ref: false })])) return download.added;
    }
    this.#slow.set(peer, false);
    void ended
      .catch((error: unknown) => this.#fail(error))
      .then(() => {
        const wasPassedOver = this.#slow.get(peer);
        this.#slow.delete(peer);
        if (wasPassedOver || download.added > 0) {
          this.#calmRound = 0;
          this.poke();
        } else if (!this.#running && this.#slow.size === 0) this.#work = undefined;
      });
    return download.added;
  }
}
