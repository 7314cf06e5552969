import { type OpId, RespoolError } from "@respool/model";
import type { Work } from "@respool/store";
import type { Exchange } from "./exchange.ts";
import { isLiveDaemon, type Peer } from "./peer.ts";

/** How long a peer may stay silent while we wait for it. */
const PATIENCE = 30_000;
const TICK = 100;

/** Tries each remembered peer now, and returns once each attempt has succeeded or failed. */
export async function connectNow(exchange: Exchange, work: Work): Promise<void> {
  work.begin("Connecting");
  let dialled = false;
  void Promise.all([...exchange.dialers.values()].map((dialer) => dialer.dial())).then(() => {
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

/** Returns once each live daemon holds all that we held at the start, and we hold all that it held then. That includes any that connect meanwhile. */
export async function settle(exchange: Exchange, work: Work): Promise<void> {
  const greeting = (): Peer[] =>
    exchange.isPaused ? [] : [...exchange.peers].filter(({ id, state }) => id !== null && state === "greeting");
  const settled = new Set<Peer>();
  if (exchange.puller.failure) exchange.puller.poke();
  const unsettled = (): Peer[] => [...exchange.peers].filter((peer) => isLiveDaemon(peer) && !settled.has(peer));
  do {
    await exchange.documents.fold();
    await until(exchange, work, greeting, () => greeting().length === 0);
    const peers = unsettled();
    await settleWith(exchange, work, peers);
    for (const peer of peers.filter(isLiveDaemon)) settled.add(peer);
  } while (greeting().length + unsettled().length > 0);
}

async function settleWith(exchange: Exchange, work: Work, peers: Peer[]): Promise<void> {
  work.begin("Exchanging ops");
  const heads = exchange.log.heads();
  const answers = new Map<Peer, OpId[] | "none">();
  for (const peer of peers) {
    void peer.link.request({ type: "respool.ask", id: 0, heads }).then((answer) => {
      answers.set(peer, answer?.heads ?? "none");
      exchange.emit("changed");
    });
  }
  const isSettled = (peer: Peer): boolean => {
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
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        exchange.off("changed", wake);
        resolve();
      };
      const timer = setTimeout(wake, TICK);
      exchange.on("changed", wake);
    });
  }
}

function failed({ name }: Peer, reason: string): RespoolError {
  const hint = "Nothing is lost, and the exchange goes on where it stopped. Run `respool sync` again.";
  return new RespoolError(
    "PEER_FAILED",
    `The exchange with ${name} did not finish: ${reason.replace(/\.+$/, "")}.`,
    hint,
  );
}
