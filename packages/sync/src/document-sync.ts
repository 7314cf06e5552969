import { messageOf } from "@respool/model";
import type { Log, Store } from "@respool/store";
import type { FrameOf } from "./frames.ts";
import { isLiveDaemon, type Peer } from "./peer.ts";
import type { Hearer, SessionDocuments } from "./session-documents.ts";

/** Our own segments are far smaller. A larger document goes by the sync protocol. */
const MAX_SAVED = 8 * 1024 * 1024;

export interface DocumentSyncParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  peers: ReadonlySet<Peer>;
  prefetch(ops: readonly string[]): Promise<void>;
  report(peer: string, message: string): void;
}

/**
 * Automerge's sync protocol over a session's documents. It stands in for automerge-repo's synchronizer, which
 * answers before it has saved, has no read-only peers, and holds each send back for 100 ms. Between daemons, a
 * document of which one has nothing travels as its saved bytes.
 */
export class DocumentSync {
  readonly #parts: DocumentSyncParts;
  /** By document id: the peers that are owed a sync message. */
  readonly #due = new Map<string, Set<Peer>>();

  constructor(parts: DocumentSyncParts) {
    this.#parts = parts;
    // Passing on every saved change, whoever made it, is what makes any daemon a relay.
    parts.documents.onSaved = (id) => {
      for (const peer of this.#listeners(id)) this.#sendSoon(peer, id);
    };
  }

  /** Tells a daemon which documents we have, so that only those that differ need loading. */
  list(peer: Peer): void {
    const { store, log } = this.#parts;
    peer.syncs = new Map();
    peer.fetches.clear();
    peer.listed = new Map(store.documents.of(log.id).map(({ id, heads }) => [id, heads]));
    peer.link.send({ type: "respool.documents", documents: [...peer.listed] });
  }

  /** Starts on each document that differs from the daemon's list. */
  async compare(peer: Peer, { documents }: FrameOf<"respool.documents">): Promise<void> {
    const theirs = new Map(documents);
    for (const { id, heads } of this.#parts.store.documents.of(this.#parts.log.id)) {
      if (heads === (theirs.get(id) ?? "")) continue;
      if (heads === "") await this.#request(id, peer);
      // The daemon fetches what it has nothing of, but it goes by our list, which may be out of date.
      else if (theirs.get(id) || heads !== peer.listed.get(id)) await this.#offer(id, [peer]);
    }
  }

  /** Sends a document as it is saved, which takes no loading. */
  give(peer: Peer, { documentId }: FrameOf<"respool.fetch">): void {
    const saved = this.#parts.documents.saved(documentId);
    peer.link.send({ type: "respool.saved", documentId, data: saved.length > MAX_SAVED ? new Uint8Array() : saved });
  }

  /** Takes a document that we fetched. Whatever cannot be taken whole is left to the sync protocol. */
  async take(peer: Peer, { documentId, data }: FrameOf<"respool.saved">): Promise<void> {
    if (!peer.fetches.answered(documentId)) return;
    const named: string[] = [];
    const isTaken = await this.#parts.documents.adopt(documentId, data, this.#hearer(peer, named));
    await this.#offer(documentId, isTaken ? this.#listeners(documentId).filter((other) => other !== peer) : [peer]);
    await this.#seek(named, peer);
  }

  async receive(peer: Peer, { type, documentId, data }: FrameOf<"sync" | "request">): Promise<void> {
    const { store, log, documents } = this.#parts;
    if (store.documents.find(documentId)?.session !== log.id) {
      // A stock client offers every document that it has. Only those that the log names are ours to take or give.
      if (type === "request") peer.link.send({ type: "doc-unavailable", documentId });
      return;
    }
    const named: string[] = [];
    await documents.receive(documentId, peer, new Uint8Array(data), this.#hearer(peer, named));
    this.#sendSoon(peer, documentId);
    await this.#seek(named, peer);
  }

  /** Asks for the segments that `namer` has told us of. Another daemon may hold more of them than it does. */
  async #seek(ids: string[], namer: Peer): Promise<void> {
    const others = [...this.#parts.peers].filter((other) => other !== namer && isLiveDaemon(other));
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
    return [...this.#parts.peers].filter((peer) => isLiveDaemon(peer) || peer.syncs.has(id));
  }

  /** Notes the segments that a peer's changes name, and adds those that are new to `named`. */
  #hearer(peer: Peer, named: string[]): Hearer {
    const { store, log } = this.#parts;
    const report = (problem: string): void => this.#parts.report(peer.name, problem);
    return {
      report,
      expecting: ({ ops }) => this.#parts.prefetch(ops),
      saving: ({ segments, erasures }) => {
        if (erasures > 0)
          report("It deleted or overwrote entries of the log. The log only grows, so that changed nothing.");
        for (const id of segments) {
          const known = id && store.documents.find(id);
          if (!id || (known && known.session !== log.id))
            report("It named a segment that is no document of this session.");
          if (!id || known) continue;
          store.documents.put({ id, session: log.id, heads: "" });
          named.push(id);
        }
      },
    };
  }

  async #offer(id: string, peers: Peer[]): Promise<void> {
    await Promise.all(peers.map((peer) => this.#parts.documents.offer(id, peer)));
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
