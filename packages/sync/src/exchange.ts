import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { LIMITS, messageOf, type OpId } from "@respool/model";
import type { Log, PeerRow, Store } from "@respool/store";
import type { WebSocket } from "ws";
import { Dialer } from "./dialer.ts";
import { DocumentSync } from "./document-sync.ts";
import type { Frame, FrameOf, ReplicaName } from "./frames.ts";
import { homeShelf } from "./home-shelf.ts";
import { HubLine } from "./hub/hub-line.ts";
import { nameIn } from "./invites.ts";
import { MOST_ASKS } from "./limits.ts";
import { Link } from "./link.ts";
import type { Lister } from "./objects/needs.ts";
import { Puller } from "./objects/puller.ts";
import { objectsToSend } from "./objects/transfer.ts";
import { type Grant, type Identity, isLiveDaemon, newPeer, type Peer, requireRoomAmong } from "./peer.ts";
import type { SessionDocuments } from "./session-documents.ts";
import { WaitingRoom } from "./waiting-room.ts";

const HOLDS_DELAY = 50;
const TICK = 100;
const KEPT_HOLDS = 64;
const MOST_HOLDS = 10_000;
/** How long an answer waits for this daemon's checkouts to follow. */
const FOLLOW_PATIENCE = 5000;
/** How long checkouts wait for the rest of a backlog before they follow what has come. */
const FETCH_PATIENCE = 1000;

export interface ExchangeParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  self: ReplicaName;
  list: Lister;
  /** Resolves once the session's checkouts have taken in what has arrived. */
  followed(): Promise<void>;
}

/** One shared session's traffic with its peers. Emits `changed` when a peer comes, goes or changes state, or the log grows. */
export class Exchange extends EventEmitter<{ changed: [] }> {
  readonly log: Log;
  readonly store: Store;
  readonly documents: SessionDocuments;
  readonly peers = new Set<Peer>();
  /** By the id of the peer that each connects to. */
  readonly dialers = new Map<string, Dialer>();
  readonly hubs = new Map<Peer, HubLine>();
  readonly puller: Puller;
  readonly #parts: ExchangeParts;
  readonly #sync: DocumentSync;
  readonly #room: WaitingRoom;
  /** How many of each peer's asks have no answer yet. */
  readonly #asks = new WeakMap<Peer, number>();
  readonly #grew = (): void => this.#passOn();
  #holdsTimer: NodeJS.Timeout | undefined;
  #paused = true;

  constructor(parts: ExchangeParts) {
    super();
    this.setMaxListeners(0);
    const { store, log, documents } = parts;
    const report = this.report.bind(this);
    this.#parts = parts;
    this.log = log;
    this.store = store;
    this.documents = documents;
    this.puller = new Puller(store, log, documents.intake, this.peers, report, parts.list);
    const prefetch = this.puller.prefetch.bind(this.puller);
    this.#sync = new DocumentSync(homeShelf({ store, log, documents, prefetch, report }), this.peers);
    this.#room = new WaitingRoom({
      store,
      log,
      documents,
      pull: () => this.puller.poke(),
      fetched: () => this.puller.progress?.done,
      holds: (heads) => this.holds(heads),
      report: (problem) => report("a peer", problem),
    });
    this.puller.onRest = () => this.emit("changed");
    documents.intake.onIdle = () => this.emit("changed");
    documents.onResumed = () => this.puller.poke();
    log.on("grew", this.#grew);
    this.refresh();
    // The last daemon may have ended with ops that had all they need.
    this.puller.poke();
  }

  get isPaused(): boolean {
    return this.#paused;
  }

  /** Brings the connections in line with the store: the session's pause, its invites, and the peers to connect to. */
  refresh(): void {
    const { shares } = this.store;
    const wasPaused = this.#paused;
    this.#paused = shares.find(this.log.id)?.paused !== null;
    const remotes = this.#paused ? [] : shares.peers(this.log.id).filter(({ url }) => url !== null);
    const invites = new Set(shares.invites(this.log.id).map(({ id }) => id));

    for (const [id, dialer] of this.dialers) {
      if (remotes.some((remote) => remote.id === id && remote.url === dialer.url)) continue;
      dialer.stop();
      this.dialers.delete(id);
      for (const { link } of [...this.peers].filter((peer) => peer.id === id)) {
        // So that a `sync` there does not take this for a lost connection.
        if (this.#paused) link.send({ type: "respool.paused" });
        link.close();
      }
    }
    for (const peer of this.peers) {
      if (peer.invite !== null && !invites.has(peer.invite)) peer.link.close();
      else if (this.#paused !== wasPaused && peer.link.isGreeted) this.#greet(peer);
    }
    for (const remote of remotes) if (!this.dialers.has(remote.id)) this.#dial(remote);
  }

  /** Throws if an invite has all the connections that it may. */
  requireRoomFor(invite: string): void {
    requireRoomAmong(this.peers, invite);
  }

  /** Serves a connection whose token has been checked. */
  accept(socket: WebSocket, { invite, readOnly }: Grant, address: string): void {
    this.#connect(socket, false, ({ replica }) => ({
      id: replica ? `${invite}-${replica.id}` : null,
      name: replica?.name ?? `a client at ${address}`,
      invite,
      readOnly,
      weOnlyRead: false,
    }));
  }

  /** Notes what a peer did wrong, for `status` to show. */
  report(peer: string, message: string): void {
    this.#note(() => this.store.shares.addReport(this.log.id, { peer, message, time: Date.now() }));
  }

  /** Remembers that a daemon holds `heads`. If they are its `whole` log, and have all arrived here, what was known goes. */
  noteHolds({ id }: Peer, heads: readonly OpId[], whole: boolean): void {
    const row = id === null ? undefined : this.store.shares.peer(this.log.id, id);
    if (!row) return;
    const kept = whole && this.holds(heads) ? [] : row.holds.filter((head) => this.holds([head]));
    const holds = [...new Set([...heads, ...kept])].slice(0, Math.min(MOST_HOLDS, Math.max(KEPT_HOLDS, heads.length)));
    this.#note(() => this.store.shares.putPeer({ ...row, holds, seen: Date.now() }));
  }

  /** A join that is only a draft here is not in the log yet. */
  holds(heads: readonly OpId[]): boolean {
    return heads.every((head) => (this.log.index.seqOf(head) ?? 0) > 0);
  }

  /** Resolves once no backlog is on its way in, or soon anyway: a peer may never send what it was asked for. */
  async fetched(): Promise<void> {
    const isFetching = (): boolean =>
      !this.documents.intake.isIdle || [...this.peers].some((peer) => isLiveDaemon(peer) && !peer.fetches.isIdle);
    if (!isFetching()) return;
    const signal = AbortSignal.timeout(FETCH_PATIENCE);
    while (isFetching() && !signal.aborted) await once(this, "changed", { signal }).catch(() => {});
  }

  /** Resolves at the next `changed`, or soon anyway. */
  changed(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.off("changed", wake);
        resolve();
      };
      const timer = setTimeout(wake, TICK);
      this.on("changed", wake);
    });
  }

  close(): void {
    this.log.off("grew", this.#grew);
    clearTimeout(this.#holdsTimer);
    this.puller.stop();
    this.#room.close();
    for (const dialer of this.dialers.values()) dialer.stop();
    for (const { link } of this.peers) link.close();
  }

  #dial({ id, name, url, readOnly }: PeerRow): void {
    const describe = (): Identity => ({
      id,
      name,
      invite: null,
      readOnly: false,
      weOnlyRead: readOnly === 1,
    });
    const dialer = new Dialer(url ?? "", (socket) => this.#connect(socket, true, describe));
    this.dialers.set(id, dialer);
    void dialer.dial();
  }

  /** A peer is listed from the start, so that a revoked invite also ends a connection that has not spoken yet. */
  #connect(socket: WebSocket, isDialer: boolean, describe: (link: Link) => Identity): void {
    const link = new Link(socket, nameIn(this.store, this.log.id, this.#parts.self), isDialer, {
      opened: () => {
        Object.assign(peer, describe(link));
        if (!isDialer) this.#remember(peer);
        if (link.replica?.hub) this.#addHub(peer);
        this.#greet(peer);
      },
      frame: (_, frame) => this.#handle(peer, frame),
      closed: (_, fault) => {
        peer.fault = fault;
        const dialer = isDialer ? this.dialers.get(peer.id ?? "") : undefined;
        if (dialer && fault) dialer.problem = `the connection was closed, because ${fault}`;
        this.peers.delete(peer);
        this.hubs.delete(peer);
        if (fault) this.report(peer.name, `The connection was closed, because ${fault}.`);
        this.emit("changed");
        this.#room.expect(peer);
        // Its connection under a new invite may have opened before this one closed.
        const successor = [...this.peers].find(
          (other) => other.invite && other.id !== peer.id && peer.id === `${peer.invite}-${other.link.replica?.id}`,
        );
        if (successor) this.#remember(successor);
      },
    });
    const peer = newPeer(describe(link), link);
    this.peers.add(peer);
  }

  #addHub(peer: Peer): void {
    const { store, log, documents, puller } = this;
    const dialer = this.dialers.get(peer.id ?? "");
    if (dialer) dialer.isHub = true;
    const noteHolds = (heads: readonly OpId[]): void => this.noteHolds(peer, heads, true);
    this.hubs.set(peer, new HubLine({ store, log, documents, puller, noteHolds, changed: () => this.changed() }, peer));
  }

  #remember({ id, name, invite, readOnly, link }: Peer): void {
    if (id === null) return;
    const holds = this.store.shares.peer(this.log.id, id)?.holds ?? [];
    const row = {
      session: this.log.id,
      id,
      name,
      url: null,
      invite,
      readOnly: Number(readOnly),
      holds,
      seen: Date.now(),
    };
    // A daemon that has moved to a new invite would otherwise stay listed under the old one, for ever offline.
    const connected = new Set([...this.peers].map((peer) => peer.id));
    const former = this.store.shares
      .peers(this.log.id)
      .filter((other) => other.id === `${other.invite}-${link.replica?.id}` && !connected.has(other.id));
    this.#note(() => {
      for (const other of former) this.store.shares.removePeer(this.log.id, other.id);
      this.store.shares.putPeer(row);
      if (invite !== null) this.store.shares.trimPeers(invite, LIMITS.peersPerInvite);
    });
  }

  /** A daemon stays connected through our pause, so that the next `sync` reaches it at once. */
  #greet(peer: Peer): void {
    peer.link.abandonRequests();
    if (!peer.link.replica) {
      if (this.#paused) peer.link.close();
      else peer.state = "live";
    } else {
      peer.state = "greeting";
      if (this.#paused) peer.link.send({ type: "respool.paused" });
      else this.#sync.list(peer);
    }
    this.emit("changed");
  }

  async #handle(peer: Peer, frame: Frame): Promise<void> {
    if (this.#paused) return;
    if (frame.type === "sync" || frame.type === "request") {
      await this.#sync.receive(peer, frame);
      await this.#room.makeRoom();
    }
    if (!peer.link.replica) return;
    if (this.hubs.has(peer)) this.#room.expect(peer, "unknown");
    switch (frame.type) {
      case "respool.documents":
        if (peer.state === "paused") this.#sync.list(peer);
        peer.state = "live";
        await this.#sync.compare(peer, frame);
        this.#passOn();
        this.puller.poke();
        break;
      case "respool.fetch":
        await this.#sync.give(peer, frame);
        break;
      case "respool.saved":
        await this.#sync.take(peer, frame);
        await this.#room.makeRoom();
        this.emit("changed");
        break;
      case "respool.paused":
        peer.state = "paused";
        peer.link.abandonRequests();
        this.emit("changed");
        break;
      case "respool.holds":
        this.noteHolds(peer, frame.heads, true);
        if (!peer.readOnly) this.#room.expect(peer, frame.heads);
        // It may now have objects that it lacked when we asked.
        this.puller.poke();
        break;
      case "respool.stocked":
        this.puller.poke();
        break;
      case "respool.want": {
        await this.puller.list();
        const objects = await objectsToSend(this.store, this.log, frame.hashes);
        this.hubs.get(peer)?.noteGiven(frame.hashes, objects);
        peer.link.send({ type: "respool.objects", id: frame.id, objects });
        break;
      }
      case "respool.ask": {
        const count = (more: number): unknown => this.#asks.set(peer, (this.#asks.get(peer) ?? 0) + more);
        if (this.#asks.get(peer) === MOST_ASKS) throw new RangeError("it asks too often to be answered");
        count(1);
        this.#answer(peer, frame)
          .catch((error: unknown) => peer.link.close(messageOf(error)))
          .finally(() => count(-1));
        break;
      }
    }
  }

  /** Answers once we hold the asker's heads, durably and with their content. Later frames bring those, so it must not block them. */
  async #answer(peer: Peer, { id, heads }: FrameOf<"respool.ask">): Promise<void> {
    const { failure: earlier } = this.puller;
    if (earlier) this.puller.poke();
    while (!peer.readOnly && !this.holds(heads)) {
      if (peer.link.isClosed || this.#paused) return;
      this.puller.throwIfFailedSince(earlier);
      await new Promise<void>((resolve) => this.once("changed", resolve));
    }
    await Promise.race([this.#parts.followed(), delay(FOLLOW_PATIENCE, undefined, { ref: false })]);
    if (this.#paused) return;
    this.noteHolds(peer, heads, false);
    peer.link.send({ type: "respool.answer", id, heads: this.log.heads() });
  }

  /** With a peer listening, new ops go into the documents at once, and not with the next batch. */
  #passOn(): void {
    // The commit that grew the log may also have paused the session.
    if (!this.#paused && this.store.shares.find(this.log.id)?.paused !== null) this.refresh();
    this.emit("changed");
    if (this.#paused || this.peers.size === 0) return;
    // The replica's own fold tries again.
    setImmediate(() => this.documents.fold().catch(() => {}));
    for (const hub of this.hubs.values()) hub.checkSoon();
    this.#holdsTimer ??= setTimeout(() => {
      this.#holdsTimer = undefined;
      const heads = this.log.heads();
      for (const peer of this.peers)
        if (isLiveDaemon(peer) && !this.hubs.has(peer)) peer.link.send({ type: "respool.holds", heads });
    }, HOLDS_DELAY).unref();
  }

  /** What is only for `status` must never break a connection. */
  #note(write: () => void): void {
    try {
      this.store.transaction(write, false);
    } catch {
      // The next write that matters reports the store's fault.
    }
  }
}
