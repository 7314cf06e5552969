import {
  decodeSyncMessage,
  generateSyncMessage,
  getHeads,
  hasHeads,
  initSyncState,
  receiveSyncMessage,
  type SyncState,
} from "@automerge/automerge";
import { isValidAutomergeUrl, parseAutomergeUrl } from "@automerge/automerge-repo";
import { messageOf, RespoolError } from "@respool/model";
import type { Lacks, Log, Store } from "@respool/store";
import type { FrameOf } from "./frames.ts";
import type { Insertions } from "./log-document.ts";
import { isLiveDaemon, type Peer } from "./peer.ts";
import type { SessionDocuments } from "./session-documents.ts";
import type { Handle } from "./shelf.ts";

/** Our own segments are far smaller. A larger document goes by the sync protocol. */
const MAX_SAVED = 8 * 1024 * 1024;

export interface DocumentSyncParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  peers: ReadonlySet<Peer>;
  lacks: Lacks;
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
    peer.syncs.clear();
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
    const isTaken = await this.#parts.documents.adopt(documentId, data, (insertions) =>
      named.push(...this.#index(peer, insertions)),
    );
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
    await documents.update(
      documentId,
      (handle) => this.#apply(peer, handle, data),
      (insertions) => named.push(...this.#index(peer, insertions)),
    );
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

  #apply(peer: Peer, handle: Handle, data: Uint8Array): void {
    try {
      if (peer.readOnly && !hasHeads(handle.doc(), decodeSyncMessage(data).heads)) {
        this.#parts.report(peer.name, "It made changes, which were refused: its invite is read-only.");
      }
      // Outside `handle.update`, where an error would stop the handle's state machine and go unhandled.
      const [document, state] = receiveSyncMessage(handle.doc(), this.#stateOf(peer, handle), data);
      handle.update(() => document);
      peer.syncs.set(handle.documentId, state);
    } catch (cause) {
      if (cause instanceof RespoolError) throw cause;
      throw new TypeError(`it sent a sync message that Automerge refuses (${messageOf(cause)})`, { cause });
    }
  }

  /** Takes a peer's insertions into the log, and gives the segments that are new. Runs in the transaction that saves them. */
  #index(peer: Peer, { ops, segments, erasures }: Insertions): string[] {
    const { store, log, lacks, report } = this.#parts;
    if (erasures > 0)
      report(peer.name, "It deleted or overwrote entries of the log. The log only grows, so that changed nothing.");
    for (const problem of log.receive(ops, lacks).slice(0, 5)) report(peer.name, problem);
    return segments.flatMap((url) => {
      const id = isValidAutomergeUrl(url) ? parseAutomergeUrl(url).documentId : undefined;
      const known = id && store.documents.find(id);
      if (!id || (known && known.session !== log.id))
        report(peer.name, "It named a segment that is no document of this session.");
      if (!id || known) return [];
      store.documents.put({ id, session: log.id, heads: "" });
      return [id];
    });
  }

  async #offer(id: string, peers: Peer[]): Promise<void> {
    if (peers.length === 0) return;
    await this.#parts.documents.view(id, (handle) => {
      for (const peer of peers) this.#send(peer, handle);
    });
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

  #send(peer: Peer, handle: Handle): void {
    if (peer.state !== "live") return;
    const [state, data] = generateSyncMessage(handle.doc(), this.#stateOf(peer, handle));
    peer.syncs.set(handle.documentId, state);
    if (data)
      peer.link.send({
        type: getHeads(handle.doc()).length > 0 ? "sync" : "request",
        documentId: handle.documentId,
        data,
      });
  }

  #stateOf(peer: Peer, { documentId }: Handle): SyncState {
    return peer.syncs.get(documentId) ?? initSyncState({ readOnly: peer.readOnly });
  }
}
