import { type OpId, RespoolError } from "@respool/model";
import type { Work } from "@respool/store";
import type { Dialer } from "./dialer.ts";
import type { Exchange } from "./exchange.ts";
import { isLiveDaemon, type Peer } from "./peer.ts";

/** How long a peer may stay silent while we wait for it. */
const PATIENCE = 30_000;
/** How often one exchange goes on after a hub has gone. Another may stand behind the same address. */
const REDIALS = 5;

/** Tries each remembered peer now, and returns once each attempt has succeeded or failed. */
export async function connectNow(
  exchange: Exchange,
  work: Work,
  dialers = [...exchange.dialers.values()],
): Promise<void> {
  work.begin("Connecting");
  let dialled = false;
  void Promise.all(dialers.map((dialer) => dialer.insist())).then(() => {
    dialled = true;
    exchange.emit("changed");
  });
  await until(
    exchange,
    work,
    () => [],
    () => exchange.isPaused || dialled,
  );
}

/**
 * Returns once each live daemon holds all that we held at the start, and we hold all that it held then. That includes
 * any that connect meanwhile. Gives their ids.
 */
export async function settle(exchange: Exchange, work: Work): Promise<string[]> {
  const greeting = (): Peer[] =>
    exchange.isPaused ? [] : [...exchange.peers].filter(({ id, state }) => id !== null && state === "greeting");
  const settled = new Set<Peer>();
  const ids = (): string[] => [...settled].flatMap(({ id }) => id ?? []);
  const unsettled = (): Peer[] => [...exchange.peers].filter((peer) => isLiveDaemon(peer) && !settled.has(peer));
  let redials = REDIALS;
  const dropped = (): Dialer[] =>
    [...exchange.dialers].flatMap(([id, dialer]) =>
      redials > 0 && dialer.hasLostHub && !ids().includes(id) ? dialer : [],
    );
  if (exchange.puller.failure) exchange.puller.poke();
  do {
    if (dropped().length > 0) {
      await connectNow(exchange, work, dropped());
      redials--;
    }
    await exchange.documents.fold();
    await until(exchange, work, greeting, () => greeting().length === 0);
    const peers = unsettled();
    try {
      await settleWith(exchange, work, peers);
      for (const peer of peers.filter(isLiveDaemon)) settled.add(peer);
    } catch (error) {
      if (redials-- <= 0 || !(await redialled(exchange, work, peers))) throw error;
    }
  } while (greeting().length + unsettled().length + dropped().length > 0);
  return ids();
}

/** Whether some of `peers` have gone, all of them hubs that found no fault, and each could be reached again. */
async function redialled(exchange: Exchange, work: Work, peers: Peer[]): Promise<boolean> {
  const gone = peers.filter(({ link }) => link.isClosed);
  if (gone.length === 0 || gone.some(({ link, fault }) => !link.replica?.hub || fault)) return false;
  const dialers = gone.flatMap(({ id }) => exchange.dialers.get(id ?? "") ?? []);
  await connectNow(exchange, work, dialers);
  return dialers.length === gone.length && dialers.every(({ problem }) => problem === undefined);
}

async function settleWith(exchange: Exchange, work: Work, peers: Peer[]): Promise<void> {
  work.begin("Exchanging ops");
  const heads = exchange.log.heads();
  const answers = new Map<Peer, OpId[] | "none">();
  let failure: { error: unknown } | undefined;
  const theirHeads = async (peer: Peer): Promise<OpId[] | undefined> => {
    const hub = exchange.hubs.get(peer);
    // A hub names no ops, and by then we have all that it has.
    if (hub) return (await hub.settle()) ? [] : undefined;
    return (await peer.link.request({ type: "respool.ask", id: 0, heads }))?.heads;
  };
  for (const peer of peers) {
    void theirHeads(peer)
      .then((theirs) => answers.set(peer, theirs ?? "none"))
      .catch((error: unknown) => (failure = { error }))
      .then(() => exchange.emit("changed"));
  }
  const isSettled = (peer: Peer): boolean => {
    if (failure) throw failure.error;
    const theirs = answers.get(peer);
    if (theirs === undefined) return false;
    // A peer that pauses meanwhile counts as one that had paused before.
    if (peer.state === "paused" && !exchange.isPaused) return true;
    if (theirs !== "none" && (peer.readOnly || exchange.holds(theirs))) return true;
    if (theirs !== "none" && isLiveDaemon(peer) && !peer.link.isClosed && !exchange.isPaused) return false;
    const loss = peer.fault ? `the connection was closed, because ${peer.fault}` : "the connection was lost";
    throw failed(peer, exchange.isPaused ? "sync was paused meanwhile" : loss);
  };
  await until(
    exchange,
    work,
    () => peers.filter((peer) => !isSettled(peer)),
    () => peers.every(isSettled),
  );
  for (const [peer, theirs] of answers)
    if (theirs !== "none") exchange.noteHolds(peer, [...(peer.weOnlyRead ? [] : heads), ...theirs], false);
}

/** Waits for `done`, showing progress. Fails if one of the peers `awaited` has gone silent. */
async function until(exchange: Exchange, work: Work, awaited: () => Peer[], done: () => boolean): Promise<void> {
  const started = performance.now();
  const [own, earlier] = [work.progress, exchange.puller.failure];
  while (!done()) {
    work.throwIfCancelled();
    exchange.puller.throwIfFailedSince(earlier);
    work.progress = exchange.puller.progress ?? own;
    const silent = awaited().find(({ link }) => performance.now() - Math.max(link.heard, started) > PATIENCE);
    const { refusal } = exchange.documents.intake;
    if (refusal)
      throw new RespoolError("TOO_LARGE", `Nothing was taken in: ${refusal}.`, "Ask its owner to share a new session.");
    if (silent) throw failed(silent, `nothing has come for ${PATIENCE / 1000} seconds`);
    await exchange.changed();
  }
}

function failed({ name, link }: Peer, reason: string): RespoolError {
  const hint = link.hint ?? "Nothing is lost, and the exchange goes on where it stopped. Run `respool sync` again.";
  return new RespoolError(
    "PEER_FAILED",
    `The exchange with ${name} did not finish: ${reason.replace(/\.+$/, "")}.`,
    hint,
  );
}
