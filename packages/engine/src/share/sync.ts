import type { Skipped } from "@respool/checkout";
import { listed, type OpId, RespoolError } from "@respool/model";
import { INVITE_REFUSED, type PeerStatus } from "@respool/sync";
import type { Call } from "../call.ts";
import { follow } from "../move/follow.ts";
import { type ConflictedPath, conflictsWithAuthors } from "../read/conflicts.ts";
import { warningsOf } from "../read/warnings.ts";
import { afterCapture } from "../record/after-capture.ts";
import { skippedIfUnwritten } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { type HeldPath, heldNow } from "./held.ts";
import { holdOn, PAUSED_BY_HAND } from "./hold.ts";
import { changeSharing } from "./share.ts";

export interface Synced {
  head: OpId;
  conflicts: ConflictedPath[];
  paused: boolean;
  peers: PeerStatus[];
  held: HeldPath[];
  skipped: Skipped[];
  warnings: string[];
}

/** Captures, exchanges, applies, and stays connected. It succeeds only once each connected peer holds everything. */
export async function sync(scope: Scope, call: Call): Promise<Synced> {
  const { engine, log } = scope;
  const { store } = engine;
  await afterCapture(scope, call, {}, () => {
    const [share, checkout] = [store.shares.find(log.id), scope.checkout];
    if (share?.paused) store.shares.put({ ...share, paused: null });
    if (checkout && !checkout.live) store.folders.putCheckout({ ...checkout, live: 1 });
  });
  const network = store.shares.find(log.id) && (await engine.replica.network());
  if (network) await engine.following.attend(log);
  await engine.screening.catchUp(log);
  await network?.connect(log.id, call.work);
  await network?.settle(log.id, call.work);

  const skipped = await scope.exclusive(async (folder) => {
    if (folder) await follow(scope, folder, call, { unwritten: true });
    const peers = store.shares.peers(log.id);
    const onlyReads = peers.length > 0 && peers.every(({ url, readOnly }) => url !== null && readOnly);
    if (!onlyReads) store.transaction(() => log.publish(scope.tip.id));
    return skippedIfUnwritten(scope, folder);
  });
  await engine.screening.catchUp(log);
  // Peers also get the join, and what was captured on the way to it.
  const reached = (await network?.settle(log.id, call.work)) ?? [];

  const result = await describe(scope, skipped);
  requireDelivered(result, reached.length > 0);
  return result;
}

/** Works offline until the next `sync`: nothing is sent, received or followed. */
export async function pause(scope: Scope): Promise<Synced> {
  const { engine, log } = scope;
  const { store } = engine;
  if (store.shares.find(log.id)) {
    // Waits for a follow that is under way.
    await scope.exclusive(async () => {
      const share = store.shares.find(log.id);
      if (share) store.transaction(() => store.shares.put({ ...share, paused: holdOn(share) ?? PAUSED_BY_HAND }));
    });
    await engine.following.attend(log);
  }
  return describe(scope);
}

/** Stops connecting to a peer, or drops the record of one that connects to us. */
export async function forgetPeer({ engine, log }: Scope, id: string): Promise<{ id: string; shared: boolean }> {
  const { shares } = engine.store;
  if (!shares.peer(log.id, id))
    throw new RespoolError("NOT_FOUND", `The session has no peer "${id}".`, "`respool status` lists them.");
  return { id, shared: await changeSharing(engine, log, () => shares.removePeer(log.id, id)) };
}

async function describe(scope: Scope, skipped: Skipped[] = []): Promise<Synced> {
  const { engine, log, head } = scope;
  const share = engine.store.shares.find(log.id);
  const peers = share ? await (await engine.replica.network()).peers(log.id) : [];
  const away = share?.paused ? [] : peers.filter(({ state, lacks }) => state !== "connected" && lacks);
  const warnings = [
    ...(share ? [] : ["This session is not shared. `respool share` makes an invite."]),
    ...away.map(({ name, state, lacks }) => `${name} is ${state}, and lacks ${lacks} ${lacks === 1 ? "op" : "ops"}.`),
    ...warningsOf(scope),
  ];
  return {
    head: head.id,
    conflicts: conflictsWithAuthors(scope, head.tree),
    paused: Boolean(share?.paused),
    peers,
    held: await heldNow(scope),
    skipped,
    warnings,
  };
}

/** A sync that could deliver to nobody must not pass for one that did. */
function requireDelivered({ peers, paused }: Synced, hasReached: boolean): void {
  if (paused)
    throw new RespoolError(
      "PAUSED",
      "Sync was paused meanwhile.",
      "`respool status` says why, and `respool sync` goes on.",
    );
  const remotes = peers.filter(({ url }) => url !== null);
  if (!hasReached && remotes.length > 0 && peers.every(({ id, state }) => id === null || state === "offline")) {
    const reasons = listed(remotes.map(({ url, problem }) => `${url} (${problem ?? "it closed the connection"})`));
    throw new RespoolError(
      "PEER_FAILED",
      `No peer can be reached: ${reasons}.`,
      remotes.every(({ problem }) => problem === INVITE_REFUSED)
        ? "Your work is recorded here. To send it, run `respool join` here with a new invite."
        : "Your work is recorded here, and is sent once a peer is back.",
    );
  }
  const refusing = remotes.find(({ state, readOnly, lacks }) => state === "connected" && readOnly && lacks);
  if (refusing) {
    const message = `This folder has the latest from ${refusing.name}, but its invite is read-only, so ${refusing.lacks} ops made here were not sent.`;
    throw new RespoolError("READ_ONLY", message, "To send them, run `respool join` here with a read-write invite.");
  }
}
