import type { Hash } from "@respool/model";
import type { Log, Store, Work } from "@respool/store";
import { objectsOfOps } from "@respool/sync";

/**
 * The wrong rows in the list of what a session's peers can fetch: those of objects that the store lacks, and objects
 * that should be there with all their parts, and are not.
 */
export async function* wrongHoldings(store: Store, log: Log, work: Work): AsyncGenerator<Hash> {
  const { objects } = store;
  const { holdings, index, history } = log;
  const isMeant = (hash: Hash): boolean => objects.absences.noted(hash) !== undefined;
  for (const hash of holdings.all()) {
    const isWhole = objects.describe(hash) && [...objects.parts(hash)].every((part) => holdings.has(part));
    if (!isWhole && !isMeant(hash)) yield hash;
    await work.advance(0);
  }
  const { listed } = holdings;
  for (const id of listed > 0 ? index.all() : []) {
    if ((index.seqOf(id) ?? 0) > listed) return;
    for (const hash of objectsOfOps(store, [history.op(id)])) {
      if (!holdings.has(hash) && objects.describe(hash) && !isMeant(hash) && !isKeptBack(log, hash)) yield hash;
      await work.advance(0);
    }
    await work.advance(0);
  }
}

function isKeptBack({ held, claims }: Log, hash: Hash): boolean {
  return held.find(hash) !== undefined || claims.on(hash) !== undefined;
}
