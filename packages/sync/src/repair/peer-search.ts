import { setTimeout as delay } from "node:timers/promises";
import type { Work } from "@respool/store";
import type { Exchange } from "../exchange.ts";
import { isLiveDaemon, type Peer } from "../peer.ts";
import { connectNow } from "../settle.ts";

/** A daemon that connects to us tries again within this long, and one that is connected answers. In milliseconds. */
const PATIENCE = 11_000;
const TICK = 20;

/** Finds the daemons that one repair can turn to for one session, whichever side makes the connection. */
export class PeerSearch {
  readonly exchange: Exchange;
  readonly #work: Work;
  /** When those who connect to us last lost their connections, by `performance.now()`. It is 0 at this daemon's start. */
  #dropped = 0;
  #dialled: number | undefined;

  constructor(exchange: Exchange, work: Work) {
    this.exchange = exchange;
    this.#work = work;
  }

  /** Ends each connection, since its peer takes us to hold all that a document had before it was remade. */
  reconnect(): void {
    if (this.exchange.peers.size > 0) this.#dropped = performance.now();
    for (const { link } of [...this.exchange.peers]) link.close();
    this.#dialled = undefined;
  }

  /** Each daemon once, as it becomes ready. It waits only while one may still come. */
  async *peers(): AsyncGenerator<Peer> {
    const { exchange } = this;
    for (const given = new Set<Peer>(); !exchange.isPaused; ) {
      this.#work.throwIfCancelled();
      const peer = [...exchange.peers].find((one) => isLiveDaemon(one) && !given.has(one));
      if (peer) {
        given.add(peer);
        yield peer;
      } else if (this.#dialled === undefined) {
        await connectNow(exchange, this.#work);
        this.#dialled = performance.now();
      } else if (this.#mayCome(this.#dialled)) await delay(TICK);
      else return;
    }
  }

  /** Resolves once the documents here have all that the peer's have, or it has gone or fallen silent. */
  async catchUp(peer: Peer): Promise<void> {
    // Frames are handled in order, so by its answer each document that differs is being exchanged.
    await this.ask(peer, peer.link.request({ type: "respool.ask", id: 0, heads: [] }));
    const isBehind = (): boolean =>
      !peer.fetches.isIdle ||
      [...peer.syncs.values()].some(
        ({ theirHeads, sharedHeads }) => !theirHeads?.every((head) => sharedHeads.includes(head)),
      );
    for (const since = performance.now(); isBehind() && this.#answers(peer, since); ) await delay(TICK);
  }

  /** A peer's reply, or `undefined` if it goes or falls silent first. */
  async ask<T>(peer: Peer, request: Promise<T | undefined>): Promise<T | undefined> {
    const answered = request.then((reply) => ({ reply }));
    for (const since = performance.now(); this.#answers(peer, since); ) {
      const outcome = await Promise.race([answered, delay(10 * TICK, undefined, { ref: false })]);
      if (outcome) return outcome.reply;
    }
    return undefined;
  }

  #answers({ link }: Peer, since: number): boolean {
    this.#work.throwIfCancelled();
    const now = performance.now();
    // One that keeps talking, and never answers, must not hold a repair for ever.
    return !link.isClosed && now - Math.max(link.heard, since) < PATIENCE && now - since < 10 * PATIENCE;
  }

  #mayCome(dialled: number): boolean {
    const { store, log, peers } = this.exchange;
    const now = performance.now();
    const isGreeting = [...peers].some(
      ({ id, state, link }) => state === "greeting" && (id !== null || !link.isGreeted),
    );
    const connected = new Set([...peers].map(({ id }) => id));
    const isAway = store.shares.peers(log.id).some(({ id, url }) => url === null && !connected.has(id));
    return (isGreeting && now < dialled + PATIENCE) || (isAway && now < this.#dropped + PATIENCE);
  }
}
