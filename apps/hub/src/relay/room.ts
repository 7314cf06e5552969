import { messageOf, RespoolError } from "@respool/model";
import {
  type AutomergeThread,
  DocumentSync,
  type Frame,
  isLiveDaemon,
  Link,
  newPeer,
  type Peer,
} from "@respool/sync/relay";
import type { WebSocket } from "ws";
import type { Monitor } from "../monitor.ts";
import type { Marks } from "../storage/documents.ts";
import type { HubStore } from "../storage/hub-store.ts";
import type { Invite } from "../storage/invites.ts";
import { Guest, type GuestParts } from "./guest.ts";
import { RoomDocuments } from "./room-documents.ts";

export const HUB_NAME = "hub";

export interface RoomParts {
  session: string;
  store: HubStore;
  thread: AutomergeThread;
  monitor: Monitor;
  /** Called once its last peer has gone. */
  emptied(): void;
}

/** One session's traffic on one hub. It lasts while any peer is connected, and is all the memory that a session takes. */
export class Room {
  readonly peers = new Set<Peer>();
  readonly documents: RoomDocuments;
  readonly #parts: RoomParts;
  readonly #sync: DocumentSync;
  readonly #guests = new Map<Peer, Guest>();
  readonly #guestParts: GuestParts;
  #marks: Marks = { stocked: 0, losses: 0 };
  #change: { promise: Promise<void>; wake(): void } | undefined;

  constructor(parts: RoomParts) {
    const { session, store, thread, monitor } = parts;
    const warned = new WeakSet<Peer>();
    this.#parts = parts;
    this.documents = new RoomDocuments(session, store.documents, thread, {
      stored: (peer, ops, wanted, seconds) => {
        monitor.stored(ops, seconds);
        this.#wake();
        if (peer && wanted) this.#pull(peer);
      },
      refused: (peer) => {
        if (!warned.has(peer)) monitor.log.warn({ session, invite: peer.invite }, "refused a read-only peer's changes");
        warned.add(peer);
      },
    });
    this.#sync = new DocumentSync(this.documents, this.peers);
    this.#guestParts = {
      session,
      objects: store.objects,
      documents: this.documents,
      catchUp: () => this.catchUp(),
      changed: () => this.#changed(),
      moved: (direction, bytes) => monitor.moved(direction, bytes),
      fail: (peer, error) => this.#fail(peer, error),
    };
  }

  /** Serves a connection whose token has been checked. */
  accept(socket: WebSocket, { id: invite, readOnly }: Invite, address: string): void {
    const { session, store, monitor, emptied } = this.#parts;
    const guarded = (work: Promise<void>): Promise<void> => work.catch((error: unknown) => this.#fail(peer, error));
    const link = new Link(socket, { id: store.id, name: HUB_NAME, hub: true }, false, {
      opened: () => guarded(this.#greet(peer)),
      frame: (_, frame) => guarded(this.#handle(peer, frame)),
      closed: (_, fault) => {
        this.peers.delete(peer);
        this.#guests.delete(peer);
        this.#wake();
        // A fault's text may quote the peer.
        monitor.log.info({ session, invite, address, failed: fault !== undefined }, "disconnected");
        if (this.peers.size === 0) emptied();
      },
    });
    const peer = newPeer({ id: null, name: address, invite, readOnly, weOnlyRead: false }, link);
    this.peers.add(peer);
    monitor.log.info({ session, invite, address }, "connected");
  }

  /** Passes on what has been written since it last looked. If it cannot look, every peer is told to come again. */
  async catchUp(): Promise<void> {
    const { stocked, losses } = await this.documents.catchUp().catch((error: unknown) => {
      this.failAll(error);
      throw error;
    });
    this.#wake();
    const before = this.#marks;
    this.#marks = { stocked, losses };
    for (const peer of this.peers) {
      if (!isLiveDaemon(peer)) continue;
      if (stocked > before.stocked) peer.link.send({ type: "respool.stocked" });
      if (losses > before.losses && !peer.readOnly) this.#pull(peer);
    }
  }

  failAll(error: unknown): void {
    for (const peer of this.peers) this.#fail(peer, error);
  }

  /** Lets go of each peer that waits for no answer. */
  closeIdle(): void {
    for (const peer of this.peers) if (!this.#guests.get(peer)?.asks) peer.link.close();
  }

  async #greet(peer: Peer): Promise<void> {
    const { replica } = peer.link;
    peer.id = replica?.id ?? null;
    if (replica) this.#guests.set(peer, new Guest(this.#guestParts, peer));
    await this.catchUp();
    if (replica) this.#sync.list(peer);
    else peer.state = "live";
  }

  async #handle(peer: Peer, frame: Frame): Promise<void> {
    if (frame.type === "sync" || frame.type === "request") {
      // Its name may have come by another hub, and to that one's peer sooner than to this hub.
      if (!this.documents.isListed(frame.documentId)) await this.catchUp();
      return this.#sync.receive(peer, frame);
    }
    const guest = this.#guests.get(peer);
    if (!guest) return;
    switch (frame.type) {
      case "respool.documents":
        peer.state = "live";
        return this.#sync.compare(peer, frame);
      case "respool.fetch":
        return this.#sync.give(peer, frame);
      case "respool.saved":
        return this.#sync.take(peer, frame);
      case "respool.want":
        return guest.serve(frame);
      case "respool.ask":
        return guest.answer(frame);
    }
  }

  #pull(peer: Peer): void {
    this.#guests
      .get(peer)
      ?.pull()
      .catch((error: unknown) => this.#fail(peer, error));
  }

  #fail(peer: Peer, error: unknown): void {
    if (peer.link.isClosed) return;
    this.#parts.monitor.refused(error, { session: this.#parts.session, invite: peer.invite });
    const reason = messageOf(error).replace(/\.$/, "");
    const hint = error instanceof RespoolError ? error.hint : undefined;
    peer.link.close(reason.charAt(0).toLowerCase() + reason.slice(1), hint);
  }

  #changed(): Promise<void> {
    if (!this.#change) {
      let wake = (): void => {};
      const promise = new Promise<void>((resolve) => {
        wake = resolve;
      });
      this.#change = { promise, wake };
    }
    return this.#change.promise;
  }

  #wake(): void {
    this.#change?.wake();
    this.#change = undefined;
  }
}
