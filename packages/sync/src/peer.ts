import type { SyncState } from "@automerge/automerge";
import { LIMITS, RespoolError } from "@respool/model";
import { Fetches } from "./fetches.ts";
import type { Link } from "./link.ts";

/** What a connection's token allows. */
export interface Grant {
  invite: string;
  readOnly: boolean;
}

/** The other end of one link, as a session's exchange knows it. */
export interface Peer {
  /** Names its row in the store. Null for a stock client, which is not remembered. */
  id: string | null;
  name: string;
  link: Link;
  /** The invite of ours that it came by. */
  invite: string | null;
  /** It may not write to us. */
  readOnly: boolean;
  /** We may not write to it. */
  weOnlyRead: boolean;
  /** A daemon is `greeting` until it has listed its documents. */
  state: "greeting" | "live" | "paused";
  /** By document id. A stock client hears only of the documents that it has asked for. */
  syncs: Map<string, SyncState>;
  /** The heads of each document, as we last listed them to it. */
  listed: Map<string, string>;
  fetches: Fetches;
  /** Why its link was closed, if that was for a fault of either side. */
  fault?: string;
}

/** Who a peer is, as opposed to how far the exchange with it has come. */
export type Identity = Pick<Peer, "id" | "name" | "invite" | "readOnly" | "weOnlyRead">;

export function newPeer(identity: Identity, link: Link): Peer {
  return { ...identity, link, state: "greeting", syncs: new Map(), listed: new Map(), fetches: new Fetches(link) };
}

/** Throws if an invite has all the connections that it may. */
export function requireRoomAmong(peers: Iterable<Peer>, invite: string): void {
  if ([...peers].filter((peer) => peer.invite === invite).length < LIMITS.connectionsPerInvite) return;
  const message = `This invite already has ${LIMITS.connectionsPerInvite} connections.`;
  throw new RespoolError("RATE_LIMITED", message, "Close some, or ask for another invite.");
}

/** A hub counts as a daemon. */
export function isLiveDaemon({ id, state }: Peer): boolean {
  return id !== null && state === "live";
}
