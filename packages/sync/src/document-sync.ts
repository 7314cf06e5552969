import { messageOf } from "@respool/model";
import type { FrameOf } from "./frames.ts";
import { isLiveDaemon, type Peer } from "./peer.ts";

/** Our own segments are far smaller. A larger document goes by the sync protocol. */
const MAX_SAVED = 8 * 1024 * 1024;

/** One session's stored documents, in a daemon or a hub. A change is durable before any peer hears of it. */
export interface Shelf {
  /** Calls `listener` with each document that has changed. */
  onSaved(listener: (id: string) => void): void;
  /** Each document's id, and its heads as text. */
  list(): [id: string, heads: string][];
  isListed(id: string): boolean;
  /** A document's stored bytes. Empty if it is damaged, or none of the session's. */
  saved(id: string): Promise<Uint8Array>;
  /** Sends a peer the sync message that it is owed, if any. */
  offer(id: string, peer: Peer): Promise<void>;
  /** Applies a sync message. Gives the segments that it is the first to name. */
  receive(id: string, peer: Peer, message: Uint8Array): Promise<string[]>;
  /** The same for the saved bytes of a document of which nothing has arrived. `undefined` if they cannot be taken. */
  adopt(id: string, peer: Peer, data: Uint8Array): Promise<string[] | undefined>;
}

/**
 * Automerge's sync protocol over a session's documents. It stands in for automerge-repo's synchronizer, which
 * answers before it has saved, has no read-only peers, and holds each send back for 100 ms. Between daemons, a
 * document of which one has nothing travels as its saved bytes.
 */
export class DocumentSync {
  readonly #shelf: Shelf;
  readonly #peers: ReadonlySet<Peer>;
  /** By document id: the peers that are owed a sync message. */
  readonly #due = new Map<string, Set<Peer>>();

  constructor(shelf: Shelf, peers: ReadonlySet<Peer>) {
    this.#shelf = shelf;
    this.#peers = peers;
    // Passing on every saved change, whoever made it, is what makes any daemon a relay.
    shelf.onSaved((id) => {
      for (const peer of this.#listeners(id)) this.#sendSoon(peer, id);
    });
  }

  /** Tells a daemon which documents we have, so that only those that differ need loading. */
  list(peer: Peer): void {
    peer.syncs = new Map();
    peer.fetches.clear();
    peer.listed = new Map(this.#shelf.list());
    peer.link.send({ type: "respool.documents", documents: [...peer.listed] });
  }

  /** Starts on each document that differs from the daemon's list. */
  async compare(peer: Peer, { documents }: FrameOf<"respool.documents">): Promise<void> {
    const theirs = new Map(documents);
    for (const [id, heads] of this.#shelf.list()) {
      if (heads === (theirs.get(id) ?? "")) continue;
      if (heads === "") await this.#request(id, peer);
      // The daemon fetches what it has nothing of, but it goes by our list, which may be out of date.
      else if (theirs.get(id) || heads !== peer.listed.get(id)) await this.#offer(id, [peer]);
    }
  }

  /** Sends a document as it is saved, which takes no loading. */
  async give(peer: Peer, { documentId }: FrameOf<"respool.fetch">): Promise<void> {
    const saved = await this.#shelf.saved(documentId);
    peer.link.send({ type: "respool.saved", documentId, data: saved.length > MAX_SAVED ? new Uint8Array() : saved });
  }

  /** Takes a document that we fetched. Whatever cannot be taken whole is left to the sync protocol. */
  async take(peer: Peer, { documentId, data }: FrameOf<"respool.saved">): Promise<void> {
    if (!peer.fetches.answered(documentId)) return;
    const named = await this.#shelf.adopt(documentId, peer, data);
    await this.#offer(documentId, named ? this.#listeners(documentId).filter((other) => other !== peer) : [peer]);
    await this.#seek(named ?? [], peer);
  }

  async receive(peer: Peer, { type, documentId, data }: FrameOf<"sync" | "request">): Promise<void> {
    if (!this.#shelf.isListed(documentId)) {
      // A stock client offers every document that it has. Only those that the log names are ours to take or give.
      if (type === "request") peer.link.send({ type: "doc-unavailable", documentId });
      return;
    }
    const named = await this.#shelf.receive(documentId, peer, new Uint8Array(data));
    this.#sendSoon(peer, documentId);
    await this.#seek(named, peer);
  }

  /** Asks for the segments that `namer` has told us of. Another daemon may hold more of them than it does. */
  async #seek(ids: string[], namer: Peer): Promise<void> {
    const others = [...this.#peers].filter((other) => other !== namer && isLiveDaemon(other));
    for (const id of ids) await this.#request(id, namer);
    for (const id of ids) await this.#offer(id, others);
  }

  /** Asks for a document of which we have nothing. Only a daemon that may write is trusted with sending it whole. */
  async #request(id: string, peer: Peer): Promise<void> {
    if (isLiveDaemon(peer) && !peer.readOnly) peer.fetches.add(id);
    else await this.#offer(id, [peer]);
  }

  /** The peers that hear of changes to a document. */
  #listeners(id: string): Peer[] {
    return [...this.#peers].filter((peer) => isLiveDaemon(peer) || peer.syncs.has(id));
  }

  async #offer(id: string, peers: Peer[]): Promise<void> {
    await Promise.all(peers.map((peer) => this.#shelf.offer(id, peer)));
  }

  /** One message answers all that came or changed in a turn of the event loop. With one for each, every reply draws another. */
  #sendSoon(peer: Peer, id: string): void {
    if (this.#due.size === 0) setImmediate(() => this.#sendDue());
    this.#due.set(id, (this.#due.get(id) ?? new Set<Peer>()).add(peer));
  }

  #sendDue(): void {
    for (const [id, due] of this.#due) {
      const peers = [...due].filter(({ link }) => !link.isClosed);
      this.#offer(id, peers).catch((error: unknown) => {
        for (const { link } of peers) link.close(messageOf(error));
      });
    }
    this.#due.clear();
  }
}
