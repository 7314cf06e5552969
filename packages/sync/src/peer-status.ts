import { divergedOps } from "@respool/model";
import type { Log, PeerRow } from "@respool/store";
import type { Exchange } from "./exchange.ts";

export interface PeerStatus {
  /** Null for a stock client. */
  id: string | null;
  name: string;
  /** Where we connect to it, without the token. Null if it connects to us. */
  url: string | null;
  state: "connected" | "paused" | "offline";
  readOnly: boolean;
  /** How many ops it is not known to hold. Null for a stock client, which does not say. */
  lacks: number | null;
  seen: number | null;
  problem?: string;
}

/** Each remembered daemon, then each stock client that is connected. */
export function peerStatuses({ store, log, peers, dialers }: Exchange): PeerStatus[] {
  const daemons = store.shares.peers(log.id).map((row): PeerStatus => {
    const { id, name, url, readOnly, seen } = row;
    const states = [...peers].filter((peer) => peer.id === id).map(({ state }) => state);
    const state = states.includes("live") ? "connected" : states.includes("paused") ? "paused" : "offline";
    const problem = state === "offline" ? dialers.get(id)?.problem : undefined;
    return {
      id,
      name,
      url: url && new URL(url).origin,
      state,
      readOnly: readOnly === 1,
      lacks: countLacked(log, row),
      seen,
      problem,
    };
  });
  const clients = [...peers].filter(({ id, state }) => id === null && state === "live");
  return [
    ...daemons,
    ...clients.map(
      ({ name, readOnly }): PeerStatus => ({
        id: null,
        name,
        url: null,
        state: "connected",
        readOnly,
        lacks: null,
        seen: null,
      }),
    ),
  ];
}

/** What a replica writes with no work of anyone's, or says of its own store. A peer that we may only read never gets them, and misses nothing. */
const BOOKKEEPING = ["branch.joined", "git.moved", "content.withheld", "content.purged"];

/** How many of the log's ops are not in the past of what the peer holds. */
function countLacked(log: Log, { holds, url, readOnly }: PeerRow): number {
  const theirs = holds.filter((id) => log.history.findPoint(id));
  if (theirs.length === 0) return log.index.count();
  if (log.heads().every((head) => theirs.includes(head))) return 0;
  const theirBits = (1n << BigInt(theirs.length)) - 1n;
  const spared = url !== null && readOnly ? BOOKKEEPING : [];
  return divergedOps(log.history, [...theirs, ...log.heads()]).filter(
    ({ point, seenBy }) => !(seenBy & theirBits) && !spared.includes(point.kind),
  ).length;
}
