import { type Hash, type Seen, Trees } from "@respool/model";
import type { Log, Size, Store, Work } from "@respool/store";
import { objectsAt } from "./reach.ts";

/** About what an op takes besides its text: its point, its place in the conversation, their indexes, and its document. */
const OP_OVERHEAD = 600;

export interface Tally extends Size {
  /** The bytes that no session before it in the list needs. */
  first: number;
}

export interface TallyOptions {
  /** A total that is known already, which saves walking what several sessions share. */
  knownTotal(log: Log): number | undefined;
  /** Told of each object of a tree, once. */
  onPath?(log: Log, path: string, bytes: number): void;
}

/** Adds up the stored bytes that each session needs. */
export async function tally(store: Store, logs: readonly Log[], work: Work, options: TallyOptions): Promise<Tally[]> {
  /** By object: the place in `logs` of the last session that reached it, inverted if another did too. */
  const holders = new Map<number, number>();
  const trees = new Trees(store.objects);
  const tallies: Tally[] = [];
  for (const [place, log] of logs.entries()) {
    const known = options.knownTotal(log);
    const sum: Tally = { total: 0, own: 0, first: 0 };
    const isDone = (holder: number | undefined): boolean =>
      holder !== undefined && (holder === place || holder === ~place || (holder < 0 && known !== undefined));
    const seen: Seen = { has: (hash) => isDone(holders.get(keyOf(hash))), add: () => {} };

    for (const id of log.index.all()) {
      const op = log.history.op(id);
      sum.first += op.text.length + OP_OVERHEAD;
      for (const [hash, path] of objectsAt(store, trees, log, op, seen)) {
        const holder = holders.get(keyOf(hash));
        if (isDone(holder)) continue;
        const bytes = store.objects.storedSize(hash);
        holders.set(keyOf(hash), holder === undefined ? place : ~place);
        if (holder === undefined) {
          sum.first += bytes;
          if (path !== null) options.onPath?.(log, path, bytes);
        } else {
          sum.total += bytes;
          const sole = tallies[holder];
          if (sole) sole.own -= bytes;
        }
        await work.advance(0, bytes);
      }
      await work.advance(0);
    }
    tallies.push({ total: known ?? sum.total + sum.first, own: sum.first, first: sum.first });
    await work.advance();
  }
  return tallies;
}

/** 52 bits of a hash take a fraction of its memory, and a clash would only miscount one object. */
function keyOf(hash: Hash): number {
  return Number.parseInt(hash.slice(-13), 16);
}
