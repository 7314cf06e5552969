import type { Exchange } from "./exchange.ts";
import { countLacked } from "./settle.ts";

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
  const daemons = store.shares.peers(log.id).map(({ id, name, url, readOnly, holds, seen }): PeerStatus => {
    const states = [...peers].filter((peer) => peer.id === id).map(({ state }) => state);
    const state = states.includes("live") ? "connected" : states.includes("paused") ? "paused" : "offline";
    const problem = state === "offline" ? dialers.get(id)?.problem : undefined;
    return {
      id,
      name,
      url: url && new URL(url).origin,
      state,
      readOnly: readOnly === 1,
      lacks: countLacked(log, holds),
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
